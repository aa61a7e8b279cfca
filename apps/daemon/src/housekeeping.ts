import { fstatSync } from "node:fs";
import { copyFile, stat, truncate } from "node:fs/promises";
import { join } from "node:path";
import { startClearingRemoved } from "./clear-removed.ts";
import { type Repeating, repeat } from "./repeat.ts";
import type { Runtime } from "./runtime.ts";
import { dropUnusedAttachments } from "./store/attachments.ts";
import { pruneOutput } from "./store/retention.ts";
import { countEvents } from "./store/stats.ts";

const pruneEveryMs = { least: 1000, most: 60 * 60_000 };
const collectEveryMs = 15 * 60_000;
const countEveryMs = 30_000;
const logCheckMs = 10_000;
const maxLogBytes = 5 * 1024 ** 2;

/** Keeps what a server stores from growing without end: old output, mirrors, and its own log file. */
export function startHousekeeping(runtime: Runtime): Repeating {
  const { db, home, log } = runtime;
  const { outputMs } = runtime.retention;
  const stopping = new AbortController();
  const chores = [
    repeat(
      Math.min(Math.max(outputMs, pruneEveryMs.least), pruneEveryMs.most),
      () => pruneOutput(db, outputMs, stopping.signal),
      (err) => log.warn({ err }, "Old output could not be removed"),
    ),
    startCollectingMirrors(runtime),
    startClearingRemoved(runtime),
    repeat(
      countEveryMs,
      async () => void (await countEvents(db, () => stopping.signal.aborted)),
      (err) => log.warn({ err }, "Events could not be counted for the statistics"),
    ),
    repeat(
      pruneEveryMs.most,
      () => dropUnusedAttachments(db),
      (err) => log.warn({ err }, "Unused attachments could not be removed"),
    ),
    repeat(
      logCheckMs,
      () => rotateLog(join(home, "daemon.log")),
      (err) => log.warn({ err }, "The log could not be rotated"),
    ),
  ];
  return {
    async stop() {
      stopping.abort();
      await Promise.all(chores.map((chore) => chore.stop()));
    },
  };
}

/** A worker with no server needs this too. */
export function startCollectingMirrors({ repositories, log }: Runtime): Repeating {
  const stopping = new AbortController();
  const chore = repeat(
    collectEveryMs,
    () => repositories.collectMirrors(stopping.signal),
    (err) => log.warn({ err }, "Mirrors could not be collected"),
  );
  return {
    stop() {
      stopping.abort();
      return chore.stop();
    },
  };
}

/** Node cannot reopen its stderr, so the file is copied and emptied. It was opened for appending. */
async function rotateLog(path: string): Promise<void> {
  const ours = fstatSync(process.stderr.fd);
  if (!ours.isFile() || ours.size <= maxLogBytes) return;
  const named = await stat(path).catch(() => null);
  if (named?.ino !== ours.ino || named.dev !== ours.dev) return;
  await copyFile(path, `${path}.1`).finally(() => truncate(path));
}
