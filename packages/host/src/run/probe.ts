import { execa } from "execa";
import type { User } from "./types.ts";

/** What a probe found, or else what it saw and how to mend that. */
export type Probed<Found> = { found: Found } | { found: null; cause: string; fix: string };

export type Answer = { stdout: string; complaint: string | null };

const PATIENCE_MS = 20_000;

/** Runs a short system command. `complaint` is null if it worked, and otherwise one line. */
export async function ask([program = "", ...args]: readonly string[], user?: User): Promise<Answer> {
  const options = { cwd: "/", stdin: "ignore", timeout: PATIENCE_MS, killSignal: "SIGKILL" } as const;
  const { failed, stdout, stderr, timedOut, code, exitCode } = await execa(program, args, {
    ...options,
    uid: user?.uid,
    gid: user?.gid,
    reject: false,
  });
  if (!failed) return { stdout, complaint: null };
  const silence = timedOut ? "no answer" : (code ?? `exit code ${exitCode}`);
  return { stdout, complaint: stderr?.trim().split("\n")[0]?.replace(/\.$/, "") || silence };
}
