import { readdir, realpath, stat, utimes } from "node:fs/promises";
import { basename, join } from "node:path";
import { mayInstallOutside } from "@shonin/core/project/dependencies";
import { writeFileAtomic } from "@shonin/host/files/atomic";
import { readOrNull, removeLargeTree } from "../git/disk.ts";
import { GITLINK } from "../git/objects.ts";
import { isWithin, parentsOf } from "../git/paths.ts";
import { newId } from "../store/ids.ts";
import type { Places } from "../worker-disk.ts";
import { readOverlays, type Saved, saveFiles } from "./private-copy.ts";
import type { Sandbox } from "./sandbox.ts";
import { digestOf, type SetupInputs } from "./setup-inputs.ts";

/** What one run of setup made. */
export type Environment = Saved & {
  /** Where a copy behaves as a fresh setup would. */
  reach: "any_folder" | "same_folder" | "no_folder";
  /** The source files that setup read, and their digest in the commit that it ran on. */
  reads: string[];
  digest: string;
  madeMs: number;
};

const manifest = "environment.json";
/** Setup may also fill caches in the home, or fetch what no lock file pins, so it is not trusted for ever. */
const lifetimeMs = 7 * 24 * 60 * 60_000;
const keptPerRepository = 4;
/** Long enough for any copy that has begun. */
const justUsedMs = 30 * 60_000;

/** The environments that setup would make again from these inputs. */
export async function findEnvironments(sandbox: Sandbox, { key, tree }: SetupInputs): Promise<Environment[]> {
  const found: Environment[] = [];
  for (const path of (await pathsIn(shelfOf(sandbox))).filter((each) =>
    basename(each).startsWith(`${key}-`),
  )) {
    const environment = await readEnvironment(path);
    if (!environment || hasExpired(environment) || environment.digest !== digestOf(tree, environment.reads))
      continue;
    const outputs = new Set(environment.outputs);
    const parents = new Set(environment.outputs.flatMap(parentsOf));
    if (
      tree.some((file) => isWithin(file.path, outputs) || (parents.has(file.path) && file.mode !== GITLINK))
    )
      continue;
    await utimes(join(path, manifest), new Date(), new Date());
    found.push(environment);
  }
  return found;
}

export async function chooseFor(
  folder: string,
  environments: Environment[],
): Promise<Environment | undefined> {
  const here = await realpath(folder);
  return environments.find(
    ({ reach, madeAt }) => reach === "any_folder" || (reach === "same_folder" && madeAt === here),
  );
}

/** Takes what setup made out of `folder`. Where no copy could serve, it stays, and only that fact is kept. */
export async function saveEnvironment(
  sandbox: Sandbox,
  { key, setup, tree }: SetupInputs,
  { folder, outputs, reads }: { folder: string; outputs: string[]; reads: string[] },
): Promise<Environment> {
  const tracked = tree.map(({ path }) => path);
  const isElsewhere = mayInstallOutside(setup, tracked, outputs);
  const path = join(shelfOf(sandbox), `${key}-${newId()}`);
  const { isPortable, ...saved } = await saveFiles(folder, isElsewhere ? [] : outputs, path);
  const environment: Environment = {
    ...saved,
    reach: isElsewhere ? "no_folder" : isPortable ? "any_folder" : "same_folder",
    reads: isElsewhere ? [] : reads,
    digest: digestOf(tree, isElsewhere ? [] : reads),
    madeMs: Date.now(),
  };
  // Written last, so a folder that has it is whole.
  await writeFileAtomic(join(path, manifest), JSON.stringify(environment));
  return environment;
}

/** Removes the old ones, and all but each repository's last few. One that a folder has mounted stays. */
export async function collectEnvironments(places: Places): Promise<void> {
  const folders = [
    ...(await pathsIn(places.tasks)).map((root) => join(root, "agent")),
    ...(await pathsIn(places.checks)).map((root) => join(root, "check")),
  ];
  const mounted = (await Promise.all(folders.map(readOverlays))).flat();
  for (const shelf of await pathsIn(places.environments)) {
    const all = await Promise.all(
      (await pathsIn(shelf)).map(async (path) => ({
        path,
        idleMs: await idleMsOf(path),
        environment: await readEnvironment(path),
      })),
    );
    for (const [rank, { path, environment }] of all.sort((a, b) => a.idleMs - b.idleMs).entries()) {
      // Asked again, since a job may have taken it while the last one was removed.
      const isInUse =
        (await idleMsOf(path)) < justUsedMs || mounted.some(({ lower }) => lower.startsWith(`${path}/`));
      const isUseful = environment !== null && !hasExpired(environment) && rank < keptPerRepository;
      if (!isInUse && !isUseful) await removeLargeTree(join(path, manifest), path);
    }
  }
}

export async function pathsIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
}

function shelfOf({ host, mirror }: Sandbox): string {
  return join(host.places.environments, basename(mirror.path, ".git"));
}

async function readEnvironment(path: string): Promise<Environment | null> {
  const text = await readOrNull(join(path, manifest));
  // The state folder may have been moved.
  return text === null ? null : { ...JSON.parse(text), path };
}

async function idleMsOf(path: string): Promise<number> {
  return Date.now() - (await stat(join(path, manifest)).catch(() => stat(path))).mtimeMs;
}

function hasExpired({ madeMs }: Environment): boolean {
  return Date.now() - madeMs > lifetimeMs;
}
