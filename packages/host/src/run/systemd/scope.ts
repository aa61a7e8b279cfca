import type { Limits } from "@shonin/core/run/result";
import type { Wrapper } from "../launcher.ts";
import { judgeKill } from "../memory.ts";
import { isolate } from "../namespace/bubblewrap.ts";
import { reap } from "../reap.ts";
import type { Enclosure } from "../supervise.ts";
import type { Command } from "../types.ts";
import { spawnWrapped, type WrappedChild } from "../wrapped.ts";
import type { Systemd } from "./probe.ts";
import { type Slice, sliceOf, startBackstop, type Usage } from "./slice.ts";

export type Scopes = { systemd: Systemd; bubblewrap: string | null };

/** The back end with a hard cap: the kernel enforces it, and the cgroup knows every process. */
export async function encloseInScope(
  command: Command,
  limits: Limits,
  runId: string,
  scopes: Scopes,
): Promise<Enclosure> {
  const slice = sliceOf(scopes.systemd, runId);
  const wrapper = await wrap(command, limits, slice, scopes);
  const callOffBackstop = startBackstop(slice);
  let usage: Usage = { kills: 0, peakBytes: 0 };

  function measure(): void {
    const { kills, peakBytes } = slice.usage();
    usage = { kills: Math.max(kills, usage.kills), peakBytes: Math.max(peakBytes, usage.peakBytes) };
  }

  async function close(): Promise<boolean> {
    try {
      const isEmpty = await slice.empty();
      measure();
      if (isEmpty) await slice.remove();
      return isEmpty;
    } finally {
      callOffBackstop();
    }
  }

  async function isOutOfMemory(): Promise<boolean> {
    // A reading that fails loses nothing: the kernel keeps the cap and the counts.
    await Promise.resolve()
      .then(measure)
      .catch(() => {});
    return usage.kills > 0 && !command.outlivesChildren;
  }

  let child: WrappedChild;
  try {
    child = await spawnWrapped(command, runId, wrapper);
  } catch (error) {
    await close();
    throw error;
  }
  const members = (): ReturnType<Slice["members"]> => slice.members().then(child.withoutWrappers);
  return {
    child,
    isOutOfMemory,
    async stop(graceMs: number): Promise<boolean> {
      // Whatever goes wrong with the gentle way, `close` kills the whole cgroup.
      await reap({ discover: members, sweep: members }, graceMs, isOutOfMemory).catch(() => {});
      await child.release();
      return close();
    },
    conclude: (ending) => ({
      ending: usage.kills > 0 ? judgeKill(ending, command, child.exitCode()) : ending,
      peakBytes: usage.peakBytes || null,
    }),
  };
}

async function wrap(
  command: Command,
  limits: Limits,
  slice: Slice,
  { systemd, bubblewrap }: Scopes,
): Promise<Wrapper> {
  const properties = [`MemoryMax=${Math.floor(limits.memoryBytes)}`, "MemorySwapMax=0", "TasksMax=16384"];
  if (systemd.hasOomPolicy) properties.push(`OOMPolicy=${command.outlivesChildren ? "continue" : "kill"}`);
  const { XDG_RUNTIME_DIR, DBUS_SESSION_BUS_ADDRESS } = process.env;
  return {
    argv: [
      ...systemd.run,
      `--slice=${slice.name}`,
      `--unit=${slice.name.replace(/slice$/, "scope")}`,
      ...properties.flatMap((property) => ["-p", property]),
      "--",
      ...(bubblewrap === null ? [] : await isolate(bubblewrap, command)),
    ],
    env: { XDG_RUNTIME_DIR, DBUS_SESSION_BUS_ADDRESS },
    isIsolated: bubblewrap !== null,
  };
}
