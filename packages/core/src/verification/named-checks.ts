import type { CheckRun } from "../api/checks.ts";
import type { Settings } from "../project/settings.ts";
import type { Remark } from "./verdict.ts";

export type NamedCheck = { name: string; command: string };

/** Those that are turned on, by name, since the database does not keep the order of keys. */
export function checksIn({ checks }: Pick<Settings, "checks">): NamedCheck[] {
  return Object.entries(checks || {})
    .flatMap(([name, command]) => (command === false ? [] : { name, command }))
    .sort((a, b) => a.name.localeCompare(b.name, "en"));
}

/** The latest run of each check on that commit. */
export function checksOn(runs: CheckRun[], commit: string | null): CheckRun[] {
  const latest = new Map(runs.flatMap((run) => (run.commit === commit ? [[run.name, run] as const] : [])));
  return [...latest.values()];
}

/** `maySayPassed` keeps that word from standing beside a weaker verdict. */
export function describeCheckStatus({ status }: CheckRun, maySayPassed: boolean): string {
  const passed = maySayPassed ? "passed" : "found nothing";
  return { passed, failed: "failed", fails_on_base: "fails on the base too", could_not_run: "could not run" }[
    status
  ];
}

/** Those that passed share one line. */
export function remarksOnChecks(runs: CheckRun[], maySayPassed: boolean): Remark[] {
  const clean = runs.filter(({ status }) => status === "passed");
  const line = (run: CheckRun, names: string): string => `${names} ${describeCheckStatus(run, maySayPassed)}`;
  const others = runs
    .filter((run) => !clean.includes(run))
    .map((run): Remark => {
      const more = {
        fails_on_base: ", so it says nothing about this change.",
        could_not_run: `. ${run.summary}`,
      };
      const ending =
        run.status === "fails_on_base" || run.status === "could_not_run" ? more[run.status] : ".";
      const cause = run.status === "failed" ? " The check was then changed or turned off." : "";
      return { tone: "caution", text: `${line(run, `The ${run.name} check`)}${ending}${cause}` };
    });
  const [first] = clean;
  const names = clean.map(({ name }) => name).join(", ");
  return first ? [{ tone: "fact", text: `Checks: ${line(first, names)}.` }, ...others] : others;
}
