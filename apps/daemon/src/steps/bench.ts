import { join } from "node:path";
import { createRunner, type Runner } from "@shonin/host/run/runner";
import type { Services } from "../services.ts";
import { type Admission, createAdmission, memoryForSteps } from "./admission.ts";
import { createSlots, type Slots } from "./slots.ts";
import { installTools } from "./tools.ts";

/** What all the steps of one worker share on its machine. */
export type Bench = {
  runner: Runner;
  admission: Admission;
  /** Holds a folder for each task. */
  folders: string;
  tools: string;
  /** One for each task's folders. */
  folderSlots: Slots;
  testSlots: Slots;
};

export type BenchOptions = {
  /** The command that runs this install's CLI. */
  cli: readonly string[];
  /** What the caps of the running steps may add up to. */
  memoryBytes?: number;
};

export async function openBench(
  { home, env, log }: Services,
  { cli, memoryBytes }: BenchOptions,
): Promise<Bench> {
  const only = { systemd: true, namespace: env.SHONIN_ISOLATION !== "off" };
  const tools = join(home, "tools");
  const [runner] = await Promise.all([
    createRunner({ ledger: join(home, "runs"), only }),
    installTools(tools, cli),
  ]);
  log.info({ ...runner.containment, reaped: await runner.reapStale() }, "Containment");
  return {
    runner,
    admission: createAdmission(memoryBytes ?? memoryForSteps()),
    folders: join(home, "tasks"),
    tools,
    folderSlots: createSlots(),
    testSlots: createSlots(),
  };
}
