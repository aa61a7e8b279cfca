import { fstatSync } from "node:fs";
import { copyFile, stat, truncate } from "node:fs/promises";
import { join } from "node:path";
import { type Repeating, repeat } from "./repeat.ts";
import type { Services } from "./services.ts";
import { pruneOutput } from "./store/retention.ts";

const pruneEveryMs = { least: 1000, most: 60 * 60_000 };
const logCheckMs = 10_000;
const maxLogBytes = 5 * 1024 ** 2;

/** Keeps what a server stores from growing without end: old output, and its own log file. */
export function startHousekeeping({ db, home, log, retention: { outputMs } }: Services): Repeating {
  const stopping = new AbortController();
  const chores = [
    repeat(
      Math.min(Math.max(outputMs, pruneEveryMs.least), pruneEveryMs.most),
      () => pruneOutput(db, outputMs, stopping.signal),
      (err) => log.warn({ err }, "Old output could not be removed"),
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

/** Node cannot reopen its stderr, so the file is copied and emptied. It was opened for appending. */
async function rotateLog(path: string): Promise<void> {
  const ours = fstatSync(process.stderr.fd);
  if (!ours.isFile() || ours.size <= maxLogBytes) return;
  const named = await stat(path).catch(() => null);
  if (named?.ino !== ours.ino || named.dev !== ours.dev) return;
  await copyFile(path, `${path}.1`).finally(() => truncate(path));
}
