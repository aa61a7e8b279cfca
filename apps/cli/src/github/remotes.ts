import { tryGit } from "../repository/git.ts";
import { listRemotes, type Remote } from "../repository/remotes.ts";
import { gh } from "./gh.ts";

/** A repository as the checkout at `root` reaches it. Git is given `address`: a remote's name, or a URL. */
export type Destination = { root: string; name: string; address: string };

/** The branch is pushed to `head`, and the pull request opens on `base`, whose page is at `url`. */
export type Remotes = { head: Destination; base: Destination; url: string; forkOwner: string | null };

type Named = { name: string; owner: { login: string } };
type Repository = Named & { url: string; parent: Named | null };

const ownerAndName = /[^/:]+\/[^/]+?(?=(\.git)?\/*$)/;

/** From a fork, the base is the `upstream` remote, or else the fork's parent. */
export async function chooseRemotes(
  root: string,
  wanted: { remote?: string; baseRemote?: string },
): Promise<Remotes> {
  const remotes = await listRemotes(root);
  if (remotes.length === 0) {
    throw new Error(
      `${root} has no remote to push to. Add one with \`git remote add origin URL\`, or land the task here with \`shonin merge\`.`,
    );
  }
  const find = (name: string | undefined, flag: string): Remote => {
    const remote = remotes.find((each) => each.name === name);
    if (remote) return remote;
    const names = remotes.map((each) => each.name).join(", ");
    throw new Error(`${root} has no remote "${name}". Give ${flag} one of: ${names}.`);
  };
  const reach = ({ name }: Remote): Destination => ({ root, name, address: name });

  const pushed = find(wanted.remote ?? (remotes.length === 1 ? remotes[0]?.name : "origin"), "--remote");
  const named = wanted.baseRemote === undefined ? undefined : find(wanted.baseRemote, "--base-remote");
  const own = await describe(root, pushed, remotes.length === 1);
  const into = (base: Destination, url: string): Remotes => ({
    head: reach(pushed),
    base,
    url,
    forkOwner: url === own.url ? null : own.owner.login,
  });

  const parent = named || (await isChosenInGh(root, pushed)) ? null : own.parent;
  const other = parent ? remotes.find((each) => each !== pushed && each.name === "upstream") : named;
  if (other && other !== pushed) return into(reach(other), (await describe(root, other, false)).url);
  if (!parent) return into(reach(pushed), own.url);
  const name = fullName(parent);
  const known = remotes.find(({ url }) => isAt(url, parent));
  // The fork's own address, so that the parent is reached by the same protocol, host alias and login.
  const base = known ? reach(known) : { root, name, address: pushed.url.replace(ownerAndName, name) };
  return into(base, own.url.replace(ownerAndName, name));
}

async function describe(root: string, { url }: Remote, isOnly: boolean): Promise<Repository> {
  const view = async (...where: string[]): Promise<Repository> =>
    JSON.parse(await gh(root, ["repo", "view", "--json=name,owner,parent,url", "--", ...where]));
  if (!isOnly) return view(url.replace(/^(https?:\/\/)[^/]*@/, "$1"));
  // Only when left to itself does gh read ssh aliases. It then answers for its default, which may be the parent.
  const found = await view();
  const path = ownerAndName.exec(url)?.[0];
  return path === undefined || isAt(url, found) ? found : view(found.url.replace(ownerAndName, path));
}

/** By `gh repo set-default`, as a team does that works in its fork. */
async function isChosenInGh(root: string, { name }: Remote): Promise<boolean> {
  return (await tryGit(root, ["config", `remote.${name}.gh-resolved`])) === "base";
}

function isAt(url: string, repository: Named): boolean {
  return ownerAndName.exec(url)?.[0].toLowerCase() === fullName(repository).toLowerCase();
}

function fullName({ owner, name }: Named): string {
  return `${owner.login}/${name}`;
}
