import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Contents by relative path; `null` deletes. */
export type Files = Record<string, string | Uint8Array | null>;

export type RepoOptions = {
  /** The folder's name. */
  name?: string;
  /** An empty folder to make it in. */
  parent?: string;
  branch?: string;
  /** `false` leaves the repository without a commit. */
  commit?: boolean;
  objectFormat?: "sha1" | "sha256";
};

export type Repo = {
  path: string;
  /** Gives stdout, without its last newline. */
  git(...args: string[]): string;
  write(files: Files): void;
  /** Commits everything that is not ignored, and gives the commit's id. */
  commit(message: string): string;
  remove(): void;
};

/** A real repository in a temporary folder, with `files` committed on main. */
export function makeRepo(files: Files = {}, options: RepoOptions = {}): Repo {
  const { name = "repo", branch = "main", objectFormat = "sha1" } = options;
  const parent = options.parent ?? realpathSync(mkdtempSync(join(tmpdir(), "shonin-repo-")));
  const path = join(parent, name);
  mkdirSync(path);
  const repo: Repo = {
    path,
    git: (...args) => gitIn(path, ...args),
    write: (changed) => writeFiles(path, changed),
    commit(message) {
      repo.git("add", "--all");
      repo.git("commit", "--quiet", "--allow-empty", "--message", message);
      return repo.git("rev-parse", "HEAD");
    },
    remove: () => rmSync(parent, { recursive: true, force: true }),
  };
  repo.git("init", "--quiet", "--template=", `--initial-branch=${branch}`, `--object-format=${objectFormat}`);
  repo.write(files);
  if (options.commit !== false) repo.commit("Start");
  return repo;
}

/** Plain git in any folder, without this machine's configuration. */
export function gitIn(folder: string, ...args: string[]): string {
  const env = {
    PATH: process.env.PATH,
    HOME: "/nonexistent",
    LC_ALL: "C",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "Test",
    GIT_AUTHOR_EMAIL: "test@example.com",
    GIT_COMMITTER_NAME: "Test",
    GIT_COMMITTER_EMAIL: "test@example.com",
  };
  const options = { cwd: folder, env, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 } as const;
  return execFileSync("git", args, options).replace(/\n$/, "");
}

export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    if (content === null) {
      rmSync(path, { recursive: true, force: true });
    } else {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
    }
  }
}

/** Gives a repository an SSH key of its own, and has it sign and verify with that. */
export function signCommitsIn(folder: string): void {
  const key = join(folder, ".git/key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  writeFiles(folder, { ".git/signers": `signer@example.com ${readFileSync(`${key}.pub`, "utf8")}` });
  const config = {
    "user.name": "Signer",
    "user.email": "signer@example.com",
    "user.signingKey": key,
    "gpg.format": "ssh",
    "gpg.ssh.allowedSignersFile": join(folder, ".git/signers"),
    "commit.gpgSign": "true",
  };
  for (const entry of Object.entries(config)) gitIn(folder, "config", ...entry);
}
