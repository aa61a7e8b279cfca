import { access, constants, stat } from "node:fs/promises";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import type { Environment } from "./agent.ts";

type Source = { name: string; variable: string; npmPackage: string };

export type AgentProgram = {
  /** The step's PATH comes before the daemon's. */
  locate(stepEnv: Environment): Promise<string | null>;
  /** What to tell a person when it is not found. */
  missing: string;
};

/** An agent's CLI: the program that `variable` names, or else `name`. */
export function agentProgram(
  daemonEnv: NodeJS.ProcessEnv,
  { name, variable, npmPackage }: Source,
): AgentProgram {
  const chosen = daemonEnv[variable];
  return {
    locate: (stepEnv) => findProgram(chosen || name, [stepEnv.PATH, daemonEnv.PATH]),
    missing: chosen
      ? `${variable} must name a program that can be run; got "${chosen}". Correct it and restart the daemon.`
      : `\`${name}\` is not on PATH. Install it with \`npm install -g ${npmPackage}\`, or set ${variable}.`,
  };
}

async function findProgram(name: string, paths: (string | undefined)[]): Promise<string | null> {
  // A relative entry of PATH would find a program in the repository.
  const folders = paths
    .flatMap((path) => path?.split(delimiter) ?? [])
    .filter((folder) => isAbsolute(folder));
  const candidates = name.includes("/") ? [resolve(name)] : folders.map((folder) => join(folder, name));
  for (const candidate of candidates) if (await isExecutableFile(candidate)) return candidate;
  return null;
}

async function isExecutableFile(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}
