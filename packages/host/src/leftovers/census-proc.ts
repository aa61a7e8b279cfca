import { readFile, readlink } from "node:fs/promises";
import { procTable } from "../process/proc.ts";
import { RUN_VARIABLE } from "../run/marker.ts";
import type { Resident } from "./census.ts";
import { commandLine } from "./command-line.ts";

/** `/proc` counts in hundredths of a second, whatever the kernel's own tick is. */
const TICK_MS = 10;

export async function procCensus(): Promise<Resident[]> {
  const rows = await procTable.scan(() => true);
  const uptimeMs = Number.parseFloat(await readFile("/proc/uptime", "utf8")) * 1000;
  const ownNamespace = await link(process.pid, "ns/pid");
  const residents: Resident[] = [];
  for (const row of rows) {
    const [status, stat, environment, cgroup, command, cwd, namespace] = await Promise.all([
      read(row.pid, "status"),
      read(row.pid, "stat"),
      read(row.pid, "environ"),
      read(row.pid, "cgroup"),
      commandLine(row.pid),
      link(row.pid, "cwd"),
      link(row.pid, "ns/pid"),
    ]);
    const terminal = stat.slice(stat.lastIndexOf(")") + 2).split(" ")[4];
    residents.push({
      ...row,
      uid: Number(/^Uid:\t(\d+)/m.exec(status)?.[1] ?? -1),
      command,
      ageMs: Math.max(0, Math.round(uptimeMs - row.startedAt * TICK_MS)),
      // In a container, the same path names another folder.
      cwd: namespace === ownNamespace ? cwd : null,
      terminal: terminal && terminal !== "0" ? terminal : null,
      runId: new RegExp(`(?:^|\0)${RUN_VARIABLE}=([^\0]+)`).exec(environment)?.[1] ?? null,
      service: /^(?:0:|\d+:name=systemd):(.*\.service)$/m.exec(cgroup)?.[1] ?? null,
    });
  }
  return residents;
}

function read(pid: number, file: string): Promise<string> {
  return readFile(`/proc/${pid}/${file}`, "utf8").catch(() => "");
}

function link(pid: number, file: string): Promise<string | null> {
  return readlink(`/proc/${pid}/${file}`).catch(() => null);
}
