import { execFile } from "node:child_process";
import { psTable } from "../process/ps.ts";
import { RUN_VARIABLE } from "../run/marker.ts";
import type { Resident } from "./census.ts";

const IS_LINUX = process.platform === "linux";

/** For macOS. It runs on Linux too, where it is tested. */
export async function psCensus(): Promise<Resident[]> {
  const rows = await psTable.scan(() => true);
  const [details, environments, files, jobs] = await Promise.all([
    ask("ps", ["-A", "-ww", "-o", "pid=", "-o", "uid=", "-o", "tty=", "-o", "command="]).then(byPid),
    ask("ps", [IS_LINUX ? "e" : "-E", "-A", "-ww", "-o", "pid=", "-o", "command="]).then(byPid),
    ask("lsof", ["-w", "-n", "-a", "-u", `${process.getuid?.()}`, "-d", "cwd", "-Fpn"]),
    (IS_LINUX ? Promise.resolve("") : ask("launchctl", ["list"])).then(byPid),
  ]);
  const folders = new Map(
    [...files.matchAll(/^p(\d+)\n(?:fcwd\n)?n(.*)/gm)].map(([, pid, path]) => [Number(pid), path]),
  );
  return rows.flatMap((row) => {
    const [, uid, terminal = "?", command] = /^(\S+)\s+(\S+)\s+(.*)/.exec(details.get(row.pid) ?? "") ?? [];
    if (command === undefined) return [];
    const environment = environments.get(row.pid)?.slice(command.length) ?? "";
    return {
      ...row,
      uid: Number(uid),
      command,
      ageMs: Math.max(0, Date.now() - row.startedAt),
      cwd: folders.get(row.pid) ?? null,
      terminal: terminal.startsWith("?") ? null : terminal,
      runId: new RegExp(` ${RUN_VARIABLE}=(\\S+)`).exec(environment)?.[1] ?? null,
      service: jobs.get(row.pid)?.split("\t").at(-1) ?? null,
    };
  });
}

function byPid(text: string): Map<number, string> {
  return new Map([...text.matchAll(/^ *(\d+)[ \t]+(.*)/gm)].map(([, pid, rest = ""]) => [Number(pid), rest]));
}

function ask(program: string, args: string[]): Promise<string> {
  // In the C locale, lsof escapes every letter of a path that is not ASCII.
  const env = { PATH: "/bin:/usr/bin:/sbin:/usr/sbin", LC_ALL: IS_LINUX ? "C.UTF-8" : "en_US.UTF-8" };
  return new Promise((resolve, reject) => {
    execFile(program, args, { env, maxBuffer: Number.POSITIVE_INFINITY }, (error, stdout) => {
      // lsof exits 1 if any one process could not be read.
      if (error && !(error.code === 1 && stdout !== "")) reject(error);
      else resolve(stdout);
    });
  });
}
