import { existsSync } from "node:fs";
import { stat, utimes } from "node:fs/promises";
import { basename, join } from "node:path";
import { removeLargeTree } from "../git/disk.ts";
import { inTurn } from "../git/locks.ts";
import type { Workspace } from "../git/workspace.ts";
import { chooseFor, type Environment, findEnvironments, pathsIn, saveEnvironment } from "./environments.ts";
import type { Host } from "./host.ts";
import { copyInto, layersOf } from "./private-copy.ts";
import { type Sandbox, workspaceAt } from "./sandbox.ts";
import { hashOf, readSetupInputs, type SetupInputs, watchReads } from "./setup-inputs.ts";
import { runShell, type ShellRun } from "./shell.ts";
import { temporaryOf } from "./view/view.ts";

export type CheckOptions = {
  /** Starts from an empty folder, and neither takes nor leaves an environment. */
  isFresh?: boolean;
  skipsBuild?: boolean;
  /** An agent's commands run there, so no build cache is taken from it. */
  isUntrusted?: boolean;
};

/** `failed` is the run of setup or of the build that did not pass. */
export type CheckFolder = { path: string; failed: ShellRun | null };

type Prepared = { environments: Environment[]; failed: ShellRun | null };

/** Cargo and tox fill these while the tests run, and each sees for itself what has gone stale. */
const buildCaches = { target: ".rustc_info.json", ".tox": "." };
const keptIdleMs = 24 * 60 * 60_000;

/** Lends a folder that holds exactly `commit`, set up and built. Whatever is written there ends with `use`. */
export function inCheckFolder<Result>(
  sandbox: Sandbox,
  commit: string,
  use: (folder: CheckFolder) => Promise<Result>,
  { isFresh = false, skipsBuild = false, isUntrusted = false }: CheckOptions = {},
): Promise<Result> {
  const { setup, build } = sandbox.settings;
  return borrow(sandbox, commit, isFresh, async (workspace) => {
    const path = workspace.checkFolder;
    const inputs = await readSetupInputs(sandbox, setup || "", commit);
    let failed = setup === false ? null : await setUp(sandbox, workspace, inputs, isFresh);

    // Only what the base's own run leaves is trusted. It names its folder, so it serves only there.
    const cacheInputs = { ...inputs, setup: "", key: hashOf([inputs.key, path, "caches"]) };
    const [cache] = isFresh ? [] : await findEnvironments(sandbox, cacheInputs);
    const absent = Object.entries(buildCaches).filter(([name]) => !existsSync(join(path, name)));
    if (cache) await copyInto(sandbox, cache, path);

    if (!failed && build !== false && !skipsBuild)
      failed = unlessPassed(await runShell(sandbox, { phase: "build", command: build, folder: path }));
    const result = await use({ path, failed });
    const outputs = absent.filter(([name, sign]) => existsSync(join(path, name, sign))).map(([name]) => name);
    if (!cache && !isFresh && !isUntrusted && commit === sandbox.base.commit && outputs.length > 0)
      await saveEnvironment(sandbox, cacheInputs, { folder: path, outputs, reads: [] });
    return result;
  });
}

/** The environments for `commit`. If this machine has none, setup runs in a check folder, where no agent has been. */
export async function prepareEnvironments(
  sandbox: Sandbox,
  setup: string,
  commit: string,
): Promise<Prepared> {
  const inputs = await readSetupInputs(sandbox, setup, commit);
  return oneAtATime(sandbox, inputs, async () => {
    const environments = await findEnvironments(sandbox, inputs);
    if (environments.length > 0) return { environments, failed: null };
    return borrow(sandbox, commit, false, (workspace) => makeEnvironment(sandbox, workspace, inputs));
  });
}

export async function collectCheckFolders({ places, busyFolders }: Host): Promise<void> {
  for (const root of await pathsIn(places.checks)) {
    const idleMs = Date.now() - ((await stat(root).catch(() => null))?.mtimeMs ?? Date.now());
    if (idleMs < keptIdleMs || busyFolders.has(root)) continue;
    busyFolders.add(root);
    await removeLargeTree(root).finally(() => busyFolders.delete(root));
  }
}

/** A repository's folders are used again, so that a checkout writes only what differs, and paths stay the same. */
async function borrow<Result>(
  sandbox: Sandbox,
  commit: string,
  isFresh: boolean,
  use: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const { host, mirror, settings } = sandbox;
  const rootAt = (number: number): string =>
    join(host.places.checks, `${basename(mirror.path, ".git")}-${isFresh ? "fresh-" : ""}${number}`);
  let number = 0;
  while (host.busyFolders.has(rootAt(number))) number += 1;
  const root = rootAt(number);
  host.busyFolders.add(root);
  const workspace = workspaceAt(sandbox, root);
  const folder = workspace.checkFolder;
  try {
    await workspace.checkout(commit);
    await utimes(root, new Date(), new Date());
    await workspace.copyFiles(settings.copy, folder);
    return await use(workspace);
  } finally {
    // The next checkout sweeps the folder itself. One that cannot be cleared is not lent again.
    const leftovers = [layersOf(folder), temporaryOf(folder), join(folder, "node_modules")];
    await (isFresh ? workspace.remove() : removeLargeTree(...leftovers));
    host.busyFolders.delete(root);
  }
}

/** Gives the run of setup, if that failed. */
async function setUp(
  sandbox: Sandbox,
  workspace: Workspace,
  inputs: SetupInputs,
  isFresh: boolean,
): Promise<ShellRun | null> {
  const folder = workspace.checkFolder;
  if (isFresh) return (await runSetup(sandbox, workspace, inputs)).failed;
  const { environments, failed } = await oneAtATime(sandbox, inputs, async (): Promise<Prepared> => {
    const known = await findEnvironments(sandbox, inputs);
    if (await chooseFor(folder, known)) return { environments: known, failed: null };
    if (!known.some(({ reach }) => reach === "no_folder")) return makeEnvironment(sandbox, workspace, inputs);
    return { environments: [], failed: (await runSetup(sandbox, workspace, inputs)).failed };
  });
  const environment = await chooseFor(folder, environments);
  if (environment) await copyInto(sandbox, environment, folder);
  return failed;
}

async function makeEnvironment(
  sandbox: Sandbox,
  workspace: Workspace,
  inputs: SetupInputs,
): Promise<Prepared> {
  const folder = workspace.checkFolder;
  const { failed, ...made } = await runSetup(
    sandbox,
    workspace,
    inputs,
    await watchReads(sandbox, inputs, folder),
  );
  return {
    failed,
    environments: failed ? [] : [await saveEnvironment(sandbox, inputs, { folder, ...made })],
  };
}

async function runSetup(
  sandbox: Sandbox,
  workspace: Workspace,
  { setup, commit }: SetupInputs,
  listReads = async (): Promise<string[]> => [],
): Promise<{ failed: ShellRun | null; outputs: string[]; reads: string[] }> {
  const folder = workspace.checkFolder;
  const failed = unlessPassed(await runShell(sandbox, { phase: "setup", command: setup, folder }));
  const reads = failed ? [] : await listReads();
  return { failed, reads, outputs: failed ? [] : await workspace.resetTracked(commit) };
}

/** Whoever needs the same setup waits for it, unless their job is called off meanwhile. */
function oneAtATime<Result>(
  sandbox: Sandbox,
  { key }: SetupInputs,
  work: () => Promise<Result>,
): Promise<Result> {
  const { signal, mirror } = sandbox;
  return new Promise((resolve, reject) => {
    const leave = (): void => reject(signal.reason);
    signal.addEventListener("abort", leave, { once: true });
    inTurn(`${mirror.path} ${key}`, () => {
      signal.removeEventListener("abort", leave);
      signal.throwIfAborted();
      return work();
    }).then(resolve, reject);
  });
}

function unlessPassed(run: ShellRun): ShellRun | null {
  return run.outcome === "passed" ? null : run;
}
