import { stripColours } from "../../text/clean.ts";
import { type CommandShape, type RunnerRun, readRuns } from "./runs.ts";
import { groupPackages } from "./separate.ts";

/** `name` is what the tool calls it: a package's name or folder, and the script where its prefix has one. */
export type FailedPackage = { name: string; runs: RunnerRun[] };

const ENDING = /^(?:Done|Failed|(?:Exited|Signaled) with code \w+)$/;
const SCRIPT_HEADER = /^> (@?[^\s@]+)@\S* \S+(?: \/.*)?$/;
const NPM_FAILURE = /^npm (?:error workspace|ERR! +in workspace:) (@?[^\s@]+)/;
const PNPM_FAILURE = /^\s(?:ERROR|ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL)\s+(@?[^\s@]+)@\S* \S+: `/;

/** The packages of a workspace whose script failed, each with the runs that it printed. */
export function readFailedPackages(output: string, { launches }: CommandShape): FailedPackage[] {
  // Where the command starts its runners itself, only a test can have printed a workspace's lines.
  if (launches.length > 0 && launches.every(({ runner, isRepeated }) => runner && !isRepeated)) return [];
  const lines = stripColours(output).replaceAll("\r", "").split("\n");
  return [...findPrefixed(lines), ...findUnprefixed(lines)].map(([name, own]) => ({
    name,
    runs: readRuns(own.join("\n"), { launches: [], isParallel: false }).runs,
  }));
}

/** pnpm and Bun end a package's lines with its outcome. Turborepo lists the failures in its summary. */
function findPrefixed(lines: string[]): [string, string[]][] {
  const summary = lines.slice(lines.findLastIndex((line) => line.startsWith(" Tasks: ")));
  const listed = summary.find((line) => line.startsWith("Failed: ")) ?? "";
  const tasks = new Set(listed.replaceAll("#", ":").split(/,? +/));
  return [...groupPackages(lines).packages].filter(([name, own]) => {
    const ending = own.findLast((line) => ENDING.test(line)) ?? "Done";
    return name.includes(" ") ? ending !== "Done" && ending !== "Exited with code 0" : tasks.has(name);
  });
}

/** npm, and pnpm with one package at a time. npm names a failure at once, and pnpm at the end. */
function findUnprefixed(lines: string[]): Map<string, string[]> {
  const [sections, failed] = [new Map<string, string[]>(), new Map<string, string[]>()];
  let section: string[] = [];
  for (const line of lines) {
    const [started, byNpm, byPnpm] = [SCRIPT_HEADER, NPM_FAILURE, PNPM_FAILURE].map(
      (each) => each.exec(line)?.[1],
    );
    // A script that runs another of its package repeats both the header and the failure.
    if (started && sections.get(started) !== section) {
      section = [];
      sections.set(started, section);
      failed.delete(started);
    } else if (byNpm && !failed.has(byNpm)) {
      failed.set(byNpm, section);
      section = [];
    } else if (byPnpm && sections.has(byPnpm)) failed.set(byPnpm, sections.get(byPnpm) ?? []);
    section.push(line);
  }
  return failed;
}
