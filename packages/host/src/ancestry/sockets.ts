import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { Socket } from "@shonin/core/guard/ancestry";
import { outputOf } from "./output-of.ts";

/** The ports that a process listens on or is connected through. None for another user's process. */
export function socketsOf(pid: number): Socket[] {
  return process.platform === "linux" ? fromProc(pid) : fromLsof(pid);
}

function fromProc(pid: number): Socket[] {
  const links = attempt(() => readdirSync(`/proc/${pid}/fd`), []).map((file) =>
    attempt(() => readlinkSync(`/proc/${pid}/fd/${file}`), ""),
  );
  const held = new Set(links.filter((link) => link.startsWith("socket:")));
  if (held.size === 0) return [];
  return ["tcp", "tcp6", "udp", "udp6"]
    .flatMap((table) => attempt(() => readFileSync(`/proc/${pid}/net/${table}`, "latin1"), "").split("\n"))
    .map((row) => row.trim().split(/\s+/))
    .filter((fields) => held.has(`socket:[${fields[9]}]`))
    .flatMap((fields) => toSockets(fields.slice(1, 3).map((end) => Number.parseInt(end.slice(-4), 16))));
}

function fromLsof(pid: number): Socket[] {
  return outputOf("/usr/sbin/lsof", ["-nP", "-a", "-i", "-p", `${pid}`, "-Fn"])
    .split("\n")
    .filter((line) => line.startsWith("n"))
    .flatMap((line) => toSockets(line.split("->").map((end) => Number(end.split(":").at(-1)))));
}

function toSockets([local, remote]: number[]): Socket[] {
  return [local, remote].flatMap((port) => (port ? [{ port, isListening: !remote }] : []));
}

function attempt<Value>(read: () => Value, otherwise: Value): Value {
  try {
    return read();
  } catch {
    return otherwise;
  }
}
