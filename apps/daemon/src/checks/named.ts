import type { CheckRun } from "@shonin/core/api/checks";
import type { NamedCheck } from "@shonin/core/verification/named-checks";
import { inCheckFolder } from "../workspace/check-folder.ts";
import type { Sandbox } from "../workspace/sandbox.ts";
import { runShell, type ShellRun } from "../workspace/shell.ts";
import { cannotStart } from "./tests.ts";

/** `last` is the command that ended it: setup, the build, or the check. */
export type RanCheck = NamedCheck & { last: ShellRun };

/** Runs checks on a commit. One that fails is tried on the base, and counts against the commit only if it passes there. */
export async function judgeChecks(
  sandbox: Sandbox,
  commit: string,
  checks: NamedCheck[],
): Promise<(CheckRun & RanCheck)[]> {
  const own = await runChecks(sandbox, commit, checks);
  const failing = own.filter(({ last }) => last.outcome !== "passed");
  if (failing.length > 0)
    await sandbox.emit({ type: "notice", text: "A check failed, so it is tried on the base commit too." });
  const onBase = await runChecks(inScratch(sandbox), sandbox.base.commit, failing);
  return own.map((check) => {
    const { summary, durationMs } = check.last;
    const status = statusOf(check.last, onBase.find(({ name }) => name === check.name)?.last);
    return { ...check, commit, status, summary, durationMs };
  });
}

/** In a folder of their own, since a check may write files, and a test may leave some that a check would read. */
export async function runChecks(sandbox: Sandbox, commit: string, checks: NamedCheck[]): Promise<RanCheck[]> {
  if (checks.length === 0) return [];
  return inCheckFolder(sandbox, commit, async ({ path: folder, failed }) => {
    const ran: RanCheck[] = [];
    for (const { name, command } of checks) {
      const last =
        failed ??
        (await runShell(sandbox, { phase: "check", subject: `The ${name} check`, command, folder }));
      ran.push({ name, command, last });
    }
    return ran;
  });
}

/** For a run on a commit that is not the task's own. */
export function inScratch(sandbox: Sandbox): Sandbox {
  return {
    ...sandbox,
    emit: (event) => sandbox.emit(event.type === "command_started" ? { ...event, folder: "scratch" } : event),
  };
}

function statusOf(own: ShellRun, onBase: ShellRun | undefined): CheckRun["status"] {
  if (own.outcome === "passed") return "passed";
  if (own.phase !== "check") return "could_not_run";
  // A base that does not build excuses nothing that the check itself has found.
  if (onBase?.outcome === "passed" || (onBase?.phase === "build" && own.outcome === "failed"))
    return "failed";
  return own.outcome === "failed" && onBase && !cannotStart(onBase) ? "fails_on_base" : "could_not_run";
}
