import type { Containment } from "@shonin/core/run/containment";
import { processTable } from "../process/table.ts";
import type { ProcessTable } from "../process/types.ts";
import { openLedger } from "./ledger.ts";
import { probeNamespace } from "./namespace/probe.ts";
import { createNeighbourhood } from "./neighbours.ts";
import type { Probed } from "./probe.ts";
import { reapStale } from "./stale.ts";
import { type Supervisor, supervise } from "./supervise.ts";
import { probeSystemd } from "./systemd/probe.ts";
import { encloseInScope } from "./systemd/scope.ts";
import type { Durations, Runner, User } from "./types.ts";
import { encloseInWatchdog } from "./watchdog.ts";

export type { Runner };

export type RunnerOptions = Partial<Durations> & {
  /** The folder that records this install's runs. It is created if need be. */
  ledger: string;
  table?: ProcessTable;
  /** What may be used, if its probe passes. By default, both. */
  only?: { systemd: boolean; namespace: boolean };
  /** Whom commands run as, if not this process's user. That needs root. */
  user?: User;
};

/** Probes this machine, and gives the best back end that works on it. */
export async function createRunner(options: RunnerOptions): Promise<Runner> {
  const { table = processTable, pollMs = table.pollMs, graceMs = 5000, drainMs = 500, only, user } = options;
  const [ledger, scopes, namespace] = await Promise.all([
    openLedger(options.ledger),
    only?.systemd === false || user
      ? switchedOff("systemd is switched off.", "It serves only commands that run as this process's user.")
      : probeSystemd(),
    only?.namespace === false
      ? switchedOff("Isolation is switched off.", "Unset SHONIN_ISOLATION to get it back.")
      : probeNamespace(user),
  ]);
  const [systemd, bubblewrap] = [scopes.found, namespace.found];
  const join = createNeighbourhood();
  const supervisor: Supervisor = {
    backend: systemd ? "systemd" : "watchdog",
    enclose: (command, limits, entry) =>
      systemd
        ? encloseInScope(command, limits, entry.runId, { systemd, bubblewrap })
        : encloseInWatchdog(command, limits, entry, { table, bubblewrap, neighbours: join(entry.runId) }),
    ledger,
    durations: { pollMs, graceMs, drainMs },
  };
  return {
    containment: {
      backend: supervisor.backend,
      isIsolated: bubblewrap !== null,
      shortfalls: [...shortfall("systemd", scopes), ...shortfall("namespace", namespace)],
    },
    run: (command, limits) => supervise({ ...command, user }, limits, supervisor),
    reapStale: () => reapStale(ledger, { table, systemd, graceMs }),
  };
}

function switchedOff(cause: string, fix: string): Probed<never> {
  return { found: null, cause, fix };
}

function shortfall(lacks: "systemd" | "namespace", probed: Probed<unknown>): Containment["shortfalls"] {
  return "cause" in probed ? [{ lacks, cause: probed.cause, fix: probed.fix }] : [];
}
