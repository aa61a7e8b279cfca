import type { Author } from "@shonin/core/api/commit";
import { tryGit } from "./git.ts";

/** Who git would name as the author here. An identity that it could only guess from the host's name does not count. */
export async function gitAuthor(root: string | null): Promise<Author | undefined> {
  const identity = await tryGit(root ?? ".", ["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]);
  const [, name, email] = /^(.+) <(\S+)> \d/.exec(identity ?? "") ?? [];
  return name && email ? { name, email } : undefined;
}
