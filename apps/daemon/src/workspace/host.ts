import { createRunner, type Runner } from "@shonin/host/run/runner";
import { removeLargeTree } from "../git/disk.ts";
import { type Places, placesOn } from "../worker-disk.ts";
import type { StepUser } from "./step-user.ts";
import { installTools } from "./tools.ts";

/** The machine that runs a project's commands, and what all their runs share on it. */
export type Host = {
  runner: Runner;
  places: Places;
  /** The state folder, which no command may see. */
  home: string;
  /** This process's own variables. */
  env: NodeJS.ProcessEnv;
  /** The command that runs this install's CLI. It starts with Node. */
  cli: readonly string[];
  stepUser: StepUser | null;
  /** The check folders that a run has now. */
  busyFolders: Set<string>;
  /** Probed when a copy is first wanted. */
  hasOverlays?: Promise<boolean>;
};

export type HostOptions = Pick<Host, "home" | "env" | "cli"> & { disk: string; stepUser?: StepUser | null };

/** Also gives the number of processes that an earlier start left running, and that were ended now. */
export async function openHost(options: HostOptions): Promise<{ host: Host; reaped: number }> {
  const { home, env, cli, disk, stepUser = null } = options;
  const places = placesOn(disk);
  const only = { systemd: true, namespace: env.SHONIN_ISOLATION !== "off" };
  const [runner] = await Promise.all([
    createRunner({ ledger: places.runs, only, user: stepUser ?? undefined }),
    installTools(places.tools, cli),
  ]);
  const reaped = await runner.reapStale();
  await removeLargeTree(places.checks);
  return { host: { runner, places, home, env, cli, stepUser, busyFolders: new Set() }, reaped };
}
