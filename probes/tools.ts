import { ensureTools } from "../scripts/tools.mjs";
import type { Context } from "./context.ts";
import { MissingTool } from "./probe.ts";

/** The binary that tools/NAME pins. That folder is installed if need be. */
export function pinnedBinary(name: "agents" | "probes"): string {
  try {
    return ensureTools(name);
  } catch (error) {
    throw new MissingTool(`tools/${name}, which did not install (${String(error)})`);
  }
}

export async function versionOf(context: Context, program: string, name: string = program): Promise<string> {
  const { exitCode, stdout } = await context.run([program, "--version"]);
  const version = /\d+(?:\.\d+)+/.exec(stdout)?.[0];
  if (exitCode !== 0 || !version) throw new MissingTool(name);
  return `${name} ${version}`;
}
