import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

/** A process's RSS in MB, read ten times a second for as long as `work` takes. */
export async function sampleResident(pid: number, work: Promise<unknown>): Promise<number[]> {
  const samples: number[] = [];
  const ended = work.then(() => true);
  do samples.push(Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024);
  while (!(await Promise.race([ended, sleep(100, false)])));
  return samples;
}
