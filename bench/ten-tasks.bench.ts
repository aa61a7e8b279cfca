import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "@shonin/client/client";
import { megabytesIn } from "./support/disk.ts";
import type { Figure } from "./support/figure.ts";
import { Missing } from "./support/needs.ts";
import { addRealProject, installBare, setupMarker } from "./support/real-project.ts";
import { readLog } from "./support/settle.ts";
import { runTask, startShellDaemon } from "./support/shell-tasks.ts";

const TASKS = 10;
const files = { ".stand-in.sh": "od -An -N16 -tx1 /dev/urandom > bench-note.txt\n" };

export async function* measure(): AsyncIterable<Figure> {
  yield* runTasks({ label: "without isolation", isIsolated: false });
  yield* runTasks({ label: "with isolation", isIsolated: true });
}

async function* runTasks({
  label,
  isIsolated,
}: {
  label: string;
  isIsolated: boolean;
}): AsyncIterable<Figure> {
  const daemon = await startShellDaemon({ env: isIsolated ? {} : { SHONIN_ISOLATION: "off" } });
  try {
    const { client, home } = daemon;
    const project = await addRealProject(daemon, files);
    const { containment } = await client.dryRun({ project: project.id });
    if (containment?.isIsolated !== isIsolated) throw new Missing("a working bubblewrap, for isolation");
    const checkout = await megabytesIn((await installBare(daemon, project)).cwd);

    const start = performance.now();
    const tasks = await Promise.all(Array.from({ length: TASKS }, () => runTask(daemon, project.id)));
    const seconds = (performance.now() - start) / 1000;
    const folders = readdirSync(home).filter((name) => name !== "database");
    const used = await megabytesIn(...folders.map((name) => join(home, name)));
    yield {
      label: `setups, ${label}`,
      value: await countSetups(client, tasks),
      unit: "",
      under: 2,
      detail: `${TASKS} tasks on one lock file, done in ${seconds.toFixed(0)} s`,
    };
    yield {
      label: `disk, ${label}`,
      value: used / checkout,
      unit: " times an installed checkout",
      under: isIsolated ? 2 : null,
      detail: `${used.toFixed(0)} MB against ${checkout.toFixed(0)} MB`,
    };
  } finally {
    await daemon.stop();
  }
}

async function countSetups(client: Client, tasks: string[]): Promise<number> {
  const events = (await Promise.all(tasks.map((id) => readLog(client, id)))).flat();
  const printed = events.map((event) => (event.type === "command_output" ? event.text : "")).join("");
  const count = printed.split(setupMarker).length - 1;
  if (count === 0) throw new Error("Expected what setup printed in a task's log; it is in none.");
  return count;
}
