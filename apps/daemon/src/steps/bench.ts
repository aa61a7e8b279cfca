import { hostname } from "node:os";
import { writeFileAtomic } from "@shonin/host/files/atomic";
import { createRunner, type Runner } from "@shonin/host/run/runner";
import { removeTree } from "../git/disk.ts";
import type { Services } from "../services.ts";
import { newId } from "../store/ids.ts";
import { placesOn, readWorkerId } from "../worker-disk.ts";
import { type Admission, createAdmission, memoryForSteps } from "./admission.ts";
import { createSlots, type Slots } from "./slots.ts";
import { installTools } from "./tools.ts";

/** What all the steps of one worker share on its machine. */
export type Bench = {
  /** Of the worker. */
  id: string;
  runner: Runner;
  admission: Admission;
  /** Holds a folder for each task. */
  folders: string;
  /** Holds a folder for each check that is running. */
  checkFolders: string;
  tools: string;
  /** One for each task's folders. */
  folderSlots: Slots;
  testSlots: Slots;
  baselineSlots: Slots;
};

export type BenchOptions = {
  /** The command that runs this install's CLI. */
  cli: readonly string[];
  /** What the caps of the running steps may add up to. */
  memoryBytes?: number;
};

export async function openBench(
  { disk, env, log }: Services,
  { cli, memoryBytes }: BenchOptions,
): Promise<Bench> {
  const only = { systemd: true, namespace: env.SHONIN_ISOLATION !== "off" };
  const { tasks: folders, checks: checkFolders, tools, runs } = placesOn(disk);
  const [id, runner] = await Promise.all([
    workerId(disk),
    createRunner({ ledger: runs, only }),
    installTools(tools, cli),
  ]);
  log.info({ ...runner.containment, reaped: await runner.reapStale() }, "Containment");
  await removeTree(checkFolders);
  return {
    id,
    checkFolders,
    runner,
    admission: createAdmission(memoryBytes ?? memoryForSteps()),
    folders,
    tools,
    folderSlots: createSlots(),
    testSlots: createSlots(),
    baselineSlots: createSlots(),
  };
}

/** The same after a restart, so that the worker knows at once which steps died with it. */
async function workerId(disk: string): Promise<string> {
  const saved = await readWorkerId(disk);
  if (saved) return saved;
  const id = `${hostname()}-${newId()}`;
  await writeFileAtomic(placesOn(disk).idFile, `${id}\n`);
  return id;
}
