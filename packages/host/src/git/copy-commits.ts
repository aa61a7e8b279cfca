import { execa } from "execa";

/** Git runs in `folder` with `env`, so that repository's configuration decides who commits, and how they sign. */
export type Repository = { folder: string; env: NodeJS.ProcessEnv };

export type Copy = {
  base: string;
  commit: string;
  /** A commit with the base's tree, to stand in its place. */
  onto?: string;
  /** Replaces the message of the newest commit that has `trailer`, or else of `commit`. */
  reword: { message: string; trailer: string } | null;
  isSigned: boolean;
};

export type Commit = {
  tree: string;
  parents: string[];
  /** Name, email and date, as git stores them. */
  author: string;
  committer: string;
  isSigned: boolean;
  message: string;
};

/** A signer may be waiting for a passphrase, or for a touch of its key. */
const timeout = 120_000;

/** Makes the commits from `base` to `commit` again, changing only messages, committers and signatures. Gives the last. */
export async function copyCommits(repository: Repository, copy: Copy): Promise<string> {
  const { base, commit, onto = base, reword, isSigned } = copy;
  const git = async (args: string[], input = "", env = {}): Promise<string> => {
    const options = {
      cwd: repository.folder,
      env: { ...repository.env, ...env },
      extendEnv: false,
      input,
      timeout,
    };
    const { failed, stdout, stderr, shortMessage } = await execa("git", args, {
      ...options,
      stripFinalNewline: false,
      reject: false,
    });
    if (failed) throw new Error(stderr.trim() || shortMessage);
    return stdout;
  };

  const originals = new Map<string, Commit>();
  for (const id of (await git(["rev-list", "--topo-order", "--reverse", `${base}..${commit}`]))
    .split("\n")
    .filter(Boolean))
    originals.set(id, parseCommit(await git(["cat-file", "commit", id])));
  const reworded =
    reword && ([...originals].findLast(([, { message }]) => message.includes(reword.trailer))?.[0] ?? commit);

  const copies = new Map([[base, onto]]);
  for (const [id, original] of originals) {
    const parents = original.parents.map((parent) => copies.get(parent) ?? parent);
    const message = reword && id === reworded ? `${reword.message}\n` : original.message;
    const isSame = message === original.message && `${parents}` === `${original.parents}`;
    if (isSame && (original.isSigned || !isSigned)) continue;
    const args = [
      "commit-tree",
      isSigned ? "-S" : "--no-gpg-sign",
      original.tree,
      ...parents.flatMap((parent) => ["-p", parent]),
    ];
    const people = {
      ...variablesOf("AUTHOR", original.author),
      ...(!isSigned && variablesOf("COMMITTER", original.committer)),
    };
    copies.set(id, (await git(args, message, people)).trim());
  }
  return copies.get(commit) ?? commit;
}

/** Reads what `git cat-file commit` prints. */
export function parseCommit(text: string): Commit {
  const end = text.indexOf("\n\n");
  const headers = (end === -1 ? text : text.slice(0, end)).split("\n");
  const valuesOf = (name: string): string[] =>
    headers.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
  return {
    tree: valuesOf("tree").join(" "),
    parents: valuesOf("parent"),
    author: valuesOf("author").join(" "),
    committer: valuesOf("committer").join(" "),
    isSigned: [...valuesOf("gpgsig"), ...valuesOf("gpgsig-sha256")].length > 0,
    message: end === -1 ? "" : text.slice(end + 2),
  };
}

function variablesOf(role: "AUTHOR" | "COMMITTER", person: string): NodeJS.ProcessEnv {
  const [, name, email, date] = /^(.*?) ?<(.*)> (\d+ [+-]\d+)$/.exec(person) ?? [];
  return { [`GIT_${role}_NAME`]: name, [`GIT_${role}_EMAIL`]: email, [`GIT_${role}_DATE`]: `@${date}` };
}
