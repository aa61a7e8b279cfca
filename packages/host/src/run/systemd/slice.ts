import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../../files/error-code.ts";
import { procTable } from "../../process/proc.ts";
import type { ProcessRow } from "../../process/types.ts";
import { ask } from "../probe.ts";
import type { Systemd } from "./probe.ts";

export type Usage = { kills: number; peakBytes: number };

/** A run's own slice. A scope vanishes with its last process; the slice around it keeps the counts. */
export type Slice = {
  name: string;
  members(): Promise<ProcessRow[]>;
  usage(): Usage;
  /** Kills all that is inside, and tells whether it is now empty. */
  empty(): Promise<boolean>;
  /** Call it when empty: systemd would otherwise wait 90 s. */
  remove(): Promise<void>;
};

const CHECK_MS = 10;
const MOST_CHECKS = 500;

export function sliceOf({ folder: parent }: Systemd, runId: string): Slice {
  // Each dash in a slice's name is a level of nesting.
  const name = `shonin-${runId.replaceAll("-", "")}.slice`;
  const folder = join(parent, name);
  const isPopulated = (): boolean => /^populated 1/m.test(read(folder, "cgroup.events"));
  return {
    name,
    members: async () => procTable.read(listPids(folder)),
    usage: () => ({
      kills: Number(/^oom_kill (\d+)/m.exec(read(folder, "memory.events"))?.[1] ?? 0),
      // Linux keeps the peak from 5.19 on.
      peakBytes: Number(read(folder, "memory.peak") || read(folder, "memory.current")),
    }),
    async empty(): Promise<boolean> {
      if (!isPopulated()) return true;
      await writeFile(join(folder, "cgroup.kill"), "1").catch(() =>
        ask(["systemctl", "--user", "kill", "-s", "KILL", name]),
      );
      for (let checks = 0; checks < MOST_CHECKS && isPopulated(); checks++) await sleep(CHECK_MS);
      return !isPopulated();
    },
    remove: async () => void (await ask(["systemctl", "--user", "stop", name])),
  };
}

/**
 * Ends the slice if this process dies, which closes the shell's input. `RuntimeMaxSec` would need a clock,
 * and systemd's runs on while we are stopped or a virtual machine is paused. Gives a way to call it off.
 */
export function startBackstop({ name }: Slice): () => void {
  const script = 'read -r _; systemctl --user kill -s KILL "$1"; systemctl --user stop "$1"';
  const shell = spawn("/bin/sh", ["-c", script, "shonin", name], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Without it, the slice waits for `reapStale`.
  shell.on("error", () => {});
  return () => void shell.kill("SIGKILL");
}

function listPids(folder: string): number[] {
  const inner = unlessGone(() => readdirSync(folder, { withFileTypes: true }), []);
  return [
    ...read(folder, "cgroup.procs").split("\n").filter(Boolean).map(Number),
    ...inner.filter((each) => each.isDirectory()).flatMap((each) => listPids(join(folder, each.name))),
  ];
}

function read(folder: string, file: string): string {
  return unlessGone(() => readFileSync(join(folder, file), "utf8"), "");
}

function unlessGone<T>(attempt: () => T, fallback: T): T {
  try {
    return attempt();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENODEV", "EOPNOTSUPP", "ENOTSUP")) return fallback;
    throw error;
  }
}
