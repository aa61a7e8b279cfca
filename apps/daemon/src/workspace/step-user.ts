import { chmod, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { User } from "@shonin/host/run/types";
import { execa } from "execa";
import { isWithin } from "./view/paths.ts";

/** Whom steps run as, where that is not the worker's own user. */
export type StepUser = User & { home: string };

const IN_HOME = /^(HOME|XDG_\w+_HOME|CLAUDE_CONFIG_DIR|CODEX_HOME|GEMINI_CLI_HOME)$/;

/** The owner of SHONIN_STEP_HOME, who is let through the state folder to the tasks' folders. */
export async function admitStepUser(env: NodeJS.ProcessEnv, stateFolder: string): Promise<StepUser | null> {
  if (!env.SHONIN_STEP_HOME) return null;
  const home = resolve(env.SHONIN_STEP_HOME);
  if (process.platform !== "linux" || process.getuid?.() !== 0)
    throw new Error("SHONIN_STEP_HOME needs a worker that runs as root on Linux, to change users.");
  const found = await stat(home).catch(() => null);
  if (!found?.isDirectory() || found.uid === 0 || found.gid === 0) {
    throw new Error(
      `SHONIN_STEP_HOME must be a folder whose user and group are not root's; got "${env.SHONIN_STEP_HOME}".`,
    );
  }
  if ((await stat(stateFolder)).uid !== 0) {
    throw new Error(
      `With SHONIN_STEP_HOME, ${stateFolder} must belong to root. Start with an empty one, as \`docker compose up --renew-anon-volumes\` does.`,
    );
  }
  // Steps read the mirrors' objects and the tools.
  process.umask(0o022);
  await chmod(stateFolder, 0o711);
  return { uid: found.uid, gid: found.gid, home };
}

/** A command's variables, with the step user's home where the worker's was. */
export function moveHome(
  env: Readonly<Record<string, string>>,
  workerHome: string,
  { home }: StepUser,
): Record<string, string> {
  const { USER: _user, LOGNAME: _login, SSH_AUTH_SOCK: _socket, ...kept } = env;
  const moved = Object.entries(kept)
    .filter(([name, value]) => IN_HOME.test(name) && isWithin(value, workerHome))
    .map(([name, value]) => [name, join(home, value.slice(workerHome.length))]);
  return { HOME: home, ...kept, ...Object.fromEntries(moved) };
}

/** Gives the step user what the worker has written in these folders. No link is followed. */
export async function handOver(folders: string[], { uid, gid }: StepUser): Promise<void> {
  await execa("chown", ["-R", "-P", "-h", "--from=+0", `+${uid}:+${gid}`, "--", ...folders]);
}
