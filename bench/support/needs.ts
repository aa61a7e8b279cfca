import { ensureTools } from "../../scripts/tools.mjs";

/** Skips the rest of the benchmark that throws it. The message names what is missing. */
export class Missing extends Error {}

// By URL, so that the type checker does not follow it into the tests, which have no annotations.
const { findProgram }: { findProgram(program: string): string | null } = await import(
  new URL("../../test/support/needs.ts", import.meta.url).href
);

export function needPrograms(...programs: string[]): void {
  const missing = programs.filter((program) => findProgram(program) === null);
  if (missing.length > 0) throw new Missing(missing.join(", "));
}

/** The path of the pinned `claude`, which is installed if need be. */
export function needClaude(): string {
  try {
    return ensureTools("agents");
  } catch {
    throw new Missing("claude, which npm could not install into tools/agents");
  }
}
