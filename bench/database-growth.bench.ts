import { join } from "node:path";
import { megabytesIn } from "./support/disk.ts";
import type { Figure } from "./support/figure.ts";
import { readLog } from "./support/settle.ts";
import { addProject, runTask, startShellDaemon } from "./support/shell-tasks.ts";

const ATTEMPTS = 8;
const AGENT = `[ -e large.bin ] || head -c ${10 * 1024 ** 2} /dev/urandom > large.bin
printf x >> attempts`;
// Each failure reads differently, or the task would park as stalled.
const TEST = `echo "Error: got $(cat attempts)"; [ $(wc -c < attempts) -ge ${ATTEMPTS} ]`;

export async function* measure(): AsyncIterable<Figure> {
  const daemon = await startShellDaemon();
  try {
    const project = await addProject(daemon, AGENT, TEST);
    const database = join(daemon.home, "database");
    const before = await megabytesIn(database);
    const log = await readLog(daemon.client, await runTask(daemon, project));
    const after = await megabytesIn(database);
    const snapshots = log.filter(({ type }) => type === "snapshot_taken").length;
    if (snapshots !== ATTEMPTS) throw new Error(`Expected ${ATTEMPTS} snapshots; got ${snapshots}.`);
    if (after - before < 10)
      throw new Error("Expected the database to hold the 10 MiB file; it grew by less.");
    yield {
      label: `${ATTEMPTS} attempts beside one file of 10 MiB`,
      value: after - before,
      unit: " MB",
      under: 30,
      detail: `from ${before.toFixed(0)} MB to ${after.toFixed(0)} MB`,
    };
  } finally {
    await daemon.stop();
  }
}
