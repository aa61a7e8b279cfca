import { readFileSync } from "node:fs";
import { outputOf } from "./output-of.ts";

/** `pids` and `groups` have a number for each PID namespace, from ours inwards. */
export type Described = {
  pids: number[];
  groups: number[];
  parent: number;
  uid: number;
  name: string;
  commandLine: string;
};

/** Null for a process that is gone or hidden. Synchronous, since a hook's start-up time is all that it has. */
export function describeProcess(pid: number): Described | null {
  if (pid <= 0) return null;
  return process.platform === "linux" ? fromProc(pid) : fromPs(pid);
}

function fromProc(pid: number): Described | null {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    const field = (name: string): string | undefined => new RegExp(`^${name}:\\t(.*)`, "m").exec(status)?.[1];
    const numbers = (name: string): number[] | undefined => field(name)?.split("\t").map(Number);
    return {
      pids: numbers("NSpid") ?? [pid],
      groups: numbers("NSpgid") ?? [],
      parent: Number(field("PPid")),
      uid: numbers("Uid")?.[1] ?? -1,
      name: field("Name") ?? "",
      commandLine: readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim(),
    };
  } catch {
    return null;
  }
}

function fromPs(pid: number): Described | null {
  const row = outputOf("/bin/ps", ["-ww", "-p", `${pid}`, "-o", "ppid=,pgid=,uid=,command="]);
  const [, parent, group, uid, commandLine] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(.*)/s.exec(row.trimEnd()) ?? [];
  if (commandLine === undefined) return null;
  const name = commandLine.split(" ")[0]?.replace(/^.*\/|^-/, "") ?? "";
  return {
    pids: [pid],
    groups: [Number(group)],
    parent: Number(parent),
    uid: Number(uid),
    name,
    commandLine,
  };
}
