import { readFileSync } from "node:fs";
import { join } from "node:path";
import { secretsInVariables } from "@shonin/core/secrets/variables";

/** The secrets of this process: those in its environment, and the token in its state folder. */
export function ownSecrets(env: NodeJS.ProcessEnv, home?: string): string[] {
  return [...secretsInVariables(env), ...(home === undefined ? [] : readToken(home))];
}

function readToken(home: string): string[] {
  try {
    return [readFileSync(join(home, "token"), "utf8").trim()];
  } catch {
    // A worker has none.
    return [];
  }
}
