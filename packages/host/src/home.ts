import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

/** The state folder, as an absolute path. It may not exist yet. */
export function shoninHome(env: Readonly<Record<string, string | undefined>>): string {
  if (env.SHONIN_HOME) return resolve(env.SHONIN_HOME);
  // The XDG specification has a relative path ignored.
  if (env.XDG_STATE_HOME && isAbsolute(env.XDG_STATE_HOME)) return join(env.XDG_STATE_HOME, "shonin");
  return resolve(env.HOME || homedir(), ".local", "state", "shonin");
}

/** Where `shonin verify` may work in place of a hidden state folder. Null if it keeps to the state folder. */
export function standInHome(
  home: string,
  env: Readonly<Record<string, string | undefined>>,
  temporary: string = "/var/tmp",
): string | null {
  return env.SHONIN_HOME || !home.includes("/.") ? null : join(temporary, `shonin-${process.getuid?.()}`);
}
