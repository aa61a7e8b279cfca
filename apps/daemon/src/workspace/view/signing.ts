import { locate, readSmallFile, type Variables } from "./paths.ts";
import { type Surroundings, userHome } from "./view.ts";

/**
 * Tests commit in repositories of their own, and git would sign those commits with keys that are out of view.
 * These variables outrank a repository's settings too, so they are set only for a user who signs everything.
 */
export function withoutSigning(surroundings: Surroundings, env: Variables): Record<string, string> {
  const { read = [], write = [] } = surroundings.settings.access;
  const hasKeys = [...read, ...write].some((path) => /\/\.(ssh|gnupg)\/?$/.test(path));
  const signs = ["~/.gitconfig", "~/.config/git/config"].some((path) =>
    /^\s*gpgsign\s*(=\s*(true|yes|on|1)\b|$)/im.test(
      readSmallFile(locate(path, userHome(surroundings), env)),
    ),
  );
  if (hasKeys || !signs || env.GIT_CONFIG_COUNT) return {};
  return {
    GIT_CONFIG_COUNT: "2",
    GIT_CONFIG_KEY_0: "commit.gpgSign",
    GIT_CONFIG_VALUE_0: "false",
    GIT_CONFIG_KEY_1: "tag.gpgSign",
    GIT_CONFIG_VALUE_1: "false",
  };
}
