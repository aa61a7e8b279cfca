import { programOf } from "../guard/command.ts";
import { stripColours } from "../text/clean.ts";
import { type Call, callsIn, type Flow, flowOf } from "./flow.ts";
import { readJsonManifest } from "./protection/manifest.ts";
import { CHECKER, type ReadBase, traceTests } from "./protection/trace.ts";
import { isRetryLoop, rehearse } from "./rehearse.ts";
import { findPanics } from "./reports/go.ts";
import { type FailedPackage, readFailedPackages } from "./reports/packages.ts";
import { type Launch, type RunnerRun, readRuns } from "./reports/runs.ts";
import { hasFailed } from "./reports/tally.ts";

/** `readTestOutput` takes it, to tell retries and nested runners from failures. */
export type InspectedCommand = {
  flow: Flow;
  launches: TestLaunch[];
  isParallel: boolean;
  /** The folder of each package whose scripts it runs, by the package's name. */
  folders: Map<string, string>;
};

/** `calls` are the command that runs tests, and those that retry it. */
type TestLaunch = Launch & { calls: [Call, ...Call[]]; hiddenBy: string | null };

const PLUMBING =
  /^(|:|\[|awk|break|cat|cd|cp|echo|exit|export|false|find|grep|head|kill|ls|mkdir|mv|popd|printf|pushd|return|rm|rimraf|sed|set|sleep|sort|tail|tee|test|touch|trap|true|wait)$/;
const CHECKS_ONLY = /^(biome|eslint|flake8|mypy|oxlint|prettier|ruff|standard|tsc|tsd|xo)$/;
const MAY_RUN_TESTS = /^(ava|c?test|g?make|jasmine|just|karma|lerna|nox|nx|rake|tox|turbo|uvu)$/;
const ONLY_FAILED = /^(--onlyFailures|--only-failures|--lf|--last-failed)$/;
/** They change how tests run, and not which. */
const MANNER =
  /^(-[vqis]+|-n\w*|\d+|auto|--(verbose|quiet|silent|runInBand|no-cache|no-file-parallelism|(maxWorkers|test-concurrency|tb)(=.*)?))$/;
const IN_PARALLEL =
  /\b(concurrently|lerna|nx|parallel|run-p)\b|\b(make|xargs|foreach|npm-run-all) (.* )?-\w*[jpP]/;
const MAX_PIECE = 80;

/** Reads a test command, with the package scripts and shell scripts that it starts. */
export async function inspectTestCommand(test: string, read: ReadBase): Promise<InspectedCommand> {
  const flow = flowOf((await traceTests(test, read)).root);
  const retries = findRetries(flow);
  const repeats = new Set([...retries.values()].flatMap(({ calls }) => calls));
  const launches = callsIn(flow)
    .filter((call) => !repeats.has(call) && (call.runner !== null || !isQuiet(call)))
    .map((call): TestLaunch => {
      const { calls = [], isLooped = false } = retries.get(call) ?? {};
      const { hiddenBy } = rehearse(flow, new Set([call, ...calls]));
      return {
        runner: call.runner,
        calls: [call, ...calls],
        retries: isLooped
          ? "until it passes"
          : calls.map((each) => (runsOnlyFailed(each) ? "failed" : "all")),
        isRepeated: call.isRepeated && !isLooped,
        isHidden: hiddenBy !== null,
        hiddenBy,
      };
    })
    // A program that we do not know may run tests too. That matters if its name says so, or nothing would tell.
    .filter(({ calls, isHidden }) => isHidden || looksLikeTests(calls[0]));
  return { flow, launches, isParallel: isParallel(flow), folders: await readFolders(flow, read) };
}

/** The piece, such as `| tail -40` or `|| true`, that makes the command exit 0 though its tests fail. */
export function hidesExitCode({ launches }: InspectedCommand): string | null {
  const tests = launches.filter(({ calls }) => looksLikeTests(calls[0]));
  const piece = (tests.length > 0 ? tests : launches).find(({ isHidden }) => isHidden)?.hiddenBy;
  return piece ? shorten(piece) : null;
}

/** What a run whose tests failed never reached. Where the output leaves a doubt, a command is taken to have run. */
export function unreachedCommands(inspected: InspectedCommand, output: string): string[] {
  const { runs } = readRuns(output, inspected);
  const tests = inspected.launches.filter(({ calls }) => looksLikeTests(calls[0]));
  const failed = readFailedPackages(output, inspected);
  const stops = failed.flatMap((each) => findStop(each, inspected, tests) ?? []);
  const failing = stops.length > 0 ? stops.flatMap(({ calls }) => calls) : findFailing(tests, runs);
  const { skipped, ran } = rehearse(inspected.flow, new Set(failing));
  const text = stripColours(output);
  const packages = tests.filter(({ isRepeated }) => isRepeated).length;
  const early = [
    ...failing.map((call) => describeEarlyStop(call, text)),
    ...findPanics(text.split(/\r?\n/)).map((name) => `any later tests of ${name} (a panic ends its package)`),
    ...failed.map(({ name, runs }) => !runs.some(hasFailed) && `anything after the failure of ${name}`),
    /ERR_PNPM_RECURSIVE_(RUN|EXEC)_FIRST_FAIL/.test(text) &&
      runs.length < packages &&
      "the other packages (pnpm stops at the first that fails)",
    /^!+ .{0,30}stopping after \d+ failures? !+$/m.test(text) &&
      !text.includes("[100%]") &&
      "the later tests (pytest stopped early)",
  ];
  const commands = skipped.flatMap((flow) => {
    // The same words in another package are another command.
    const stop = stops.find(({ cwd }) => callsIn(flow).every((call) => call.cwd === cwd));
    if (stop) return namesIn(flow).map((name) => `${shorten(name)} (in ${stop.place})`);
    return namesIn(flow)
      .filter((name) => !ran.has(name))
      .map(shorten);
  });
  return [...new Set([...early.flatMap((left) => left || []), ...commands])];
}

async function readFolders(flow: Flow, read: ReadBase): Promise<Map<string, string>> {
  const folders = new Map<string, string>();
  for (const cwd of new Set(callsIn(flow).flatMap(({ cwd, isRepeated }) => (isRepeated && cwd) || []))) {
    // The first part of the path stands for the repository.
    const { name } = readJsonManifest(await read([...cwd.split("/").slice(2), "package.json"].join("/")));
    if (typeof name === "string") folders.set(name, cwd);
  }
  return folders;
}

/** Where a package's script failed. If none of its runs did, that is taken to be its last command. */
function findStop(
  { name, runs }: FailedPackage,
  { flow, folders }: InspectedCommand,
  tests: TestLaunch[],
): { place: string; cwd: string; calls: Call[] } | null {
  const [place = name] = name.split(" ");
  const all = callsIn(flow);
  const cwd = folders.get(place) ?? all.find((call) => call.cwd.endsWith(`/${place}`))?.cwd;
  if (cwd === undefined) return null;
  const own = tests.filter(({ calls }) => calls[0].cwd === cwd);
  const calls = runs.some(hasFailed) ? findFailing(own, runs) : [];
  return { place, cwd, calls: calls.length > 0 ? calls : all.filter((call) => call.cwd === cwd).slice(-1) };
}

/** The last launch that the failure can have come from. A later one names fewer commands. */
function findFailing(tests: TestLaunch[], runs: RunnerRun[]): Call[] {
  const last = runs.findLast(hasFailed);
  const own = tests.filter(({ runner }) => runner === last?.runner);
  const count = runs.filter(({ runner }) => runner === last?.runner).length;
  const counted = own.filter(({ calls }) => printsReport(calls[0]))[count - 1];
  const possible = tests.findLast(({ runner }) => !last || runner === null || runner === last.runner);
  return (counted ?? possible)?.calls ?? [];
}

function printsReport({ argv, isRedirected }: Call): boolean {
  const reporter = / (?:-R|--(?:test-)?reporters?)[ =](\S+)/.exec(argv.join(" "))?.[1] ?? "default";
  return !isRedirected && /^(default|spec|dot|verbose)$/.test(reporter);
}

function describeEarlyStop({ runner, argv }: Call, output: string): string | null {
  if (runner === "cargo" && !argv.includes("--no-fail-fast"))
    return /to rerun pass `[^`]*--doc`/.test(output)
      ? null
      : "any later test targets (cargo stops at the first that fails)";
  if (runner === "maven" && /^\[INFO\] .* SKIPPED$/m.test(output)) return "the modules that Maven skipped";
  if (runner === "gradle" && !argv.includes("--continue"))
    return "any later tasks (Gradle stops at the first that fails)";
  if (runner === "nextest" && /^warning: \S+ tests? w\w+ not run due to/m.test(output))
    return "the later tests (nextest stopped early)";
  // Turborepo's total leaves out the tasks that it never started.
  const goesOn = output.includes("but continuing...") && !argv.includes("--continue=dependencies-successful");
  if (/^ Tasks: +\d+ successful/m.test(output) && /^Failed: +\S+#/m.test(output) && !goesOn)
    return "any later tasks (Turborepo stops at a failure)";
  const flag = argv.find((arg) =>
    /^(-b|--bail(=[1-9]\d*)?|--?fail-?fast|--stop-on-(failure|error|defect))$/.test(arg),
  );
  return flag && (flag !== "-b" || runner === "mocha" || runner === "jest")
    ? `any later tests (${flag} stops early)`
    : null;
}

function namesIn(flow: Flow): string[] {
  if (flow.type === "call") return PLUMBING.test(programOf(flow.argv)) ? [] : [flow.text];
  return flow.type === "starts" ? [flow.text] : flow.parts.flatMap(namesIn);
}

/** For each command, the ones that run it again after `||`, or whether a loop does. */
function findRetries(
  flow: Flow,
  found = new Map<Call, { calls: Call[]; isLooped: boolean }>(),
): typeof found {
  if (flow.type === "call") return found;
  for (const part of flow.parts) findRetries(part, found);
  if (flow.type === "loop" && isRetryLoop(flow.parts[0])) {
    const calls = callsIn(flow).filter(looksLikeTests);
    // Over a variable, the rounds may run different tests.
    for (const call of calls.length === 1 && !calls[0]?.text.includes("$") ? calls : [])
      found.set(call, { calls: [], isLooped: true });
  }
  if (flow.type !== "or") return found;
  const later = callsIn(flow.parts[1]);
  for (const call of callsIn(flow.parts[0]).filter(looksLikeTests)) {
    const index = later.findIndex((each) => isRetryOf(call, each));
    if (index !== -1)
      found.set(call, {
        calls: [...(found.get(call)?.calls ?? []), ...later.splice(index, 1)],
        isLooped: false,
      });
  }
  return found;
}

function isRetryOf(first: Call, second: Call): boolean {
  if (first.runner !== second.runner || first.cwd !== second.cwd) return false;
  const selection = ({ argv }: Call): string => argv.filter((arg) => !MANNER.test(arg)).join("\0");
  return runsOnlyFailed(second) || selection(first) === selection(second);
}

function runsOnlyFailed({ argv, runner }: Call): boolean {
  return argv.some((arg) => ONLY_FAILED.test(arg) || (runner === "jest" && arg === "-f"));
}

function looksLikeTests(call: Call): boolean {
  if (call.runner !== null) return true;
  return !isQuiet(call) && call.argv.some((arg) => MAY_RUN_TESTS.test(arg) || CHECKER.test(arg));
}

function isParallel(flow: Flow): boolean {
  if (flow.type === "background") return callsIn(flow).some(looksLikeTests);
  if (flow.type !== "call" && flow.type !== "starts") return flow.parts.some(isParallel);
  return IN_PARALLEL.test(flow.text) || (flow.type === "starts" && isParallel(flow.parts[0]));
}

function isQuiet({ argv }: Call): boolean {
  const program = programOf(argv[0] === "npx" ? argv.slice(1) : argv);
  return PLUMBING.test(program) || CHECKS_ONLY.test(program);
}

function shorten(piece: string): string {
  const line = piece.replace(/\s+/g, " ");
  return line.length > MAX_PIECE ? `${line.slice(0, MAX_PIECE - 1)}…` : line;
}
