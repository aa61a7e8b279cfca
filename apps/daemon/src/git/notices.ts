import { filterFix, filtersNamedIn, hasFilter, readAttributes } from "./filters.ts";
import type { Mirror } from "./mirror.ts";
import { listTree } from "./objects.ts";
import { type Origin, originOf } from "./origin.ts";
import { toText } from "./paths.ts";
import { fetchSubmodules } from "./submodules.ts";
import { readUserGit } from "./user-git.ts";

/** What a task's folders will lack, compared with a full checkout of `commit`. It fetches the submodules. */
export function notices(mirror: Mirror, commit: string): Promise<string[]> {
  return noticesOf(originOf(mirror.remote, commit), "");
}

async function noticesOf(origin: Origin, prefix: string): Promise<string[]> {
  const { remote, base } = origin;
  const [user, entries] = await Promise.all([readUserGit(origin), listTree(remote.mirror, base)]);
  const filters = filtersNamedIn(await readAttributes({ gitDir: remote.mirror }, base, user));
  const found = [...filters]
    .filter((name) => !hasFilter(user, name))
    .map(
      (name) =>
        `The git filter "${name}" is not configured${prefix && ` for ${prefix}`}, so its files appear as they are stored, ` +
        `and a change to one cannot be committed. ${filterFix(name)}.`,
    );
  for (const submodule of await fetchSubmodules(origin, user, entries)) {
    const path = prefix + toText(submodule.path);
    if (submodule.origin) found.push(...(await noticesOf(submodule.origin, `${path}/`)));
    else
      found.push(`The submodule ${path} could not be had, so its folder starts empty. ${submodule.problem}`);
  }
  return found;
}
