import { type ChildProcess, spawn } from "node:child_process";
import { createReadStream } from "node:fs";
import { mkdir, open, statfs } from "node:fs/promises";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { parseJson } from "@shonin/core/text/json";
import { refuseInsideStep } from "../step.ts";

export type Launch = {
  child: ChildProcess;
  /** Null while it runs; then why it ended. */
  failure(): Promise<string | null>;
};

/** Runs `shonin serve` apart from this terminal, and in no project's folder. */
export async function launchDaemon(
  home: string,
  env: NodeJS.ProcessEnv,
  flags: string[] = [],
): Promise<Launch> {
  refuseInsideStep("start a daemon");
  await mkdir(home, { recursive: true, mode: 0o700 });
  const logPath = join(home, "daemon.log");
  const log = await open(logPath, "a", 0o600);
  const start = (await log.stat()).size;
  const child = spawn(process.execPath, [...process.argv.slice(1, 2), "serve", ...flags], {
    cwd: home,
    env: { ...withAbsolutePrograms(env), SHONIN_HOME: home },
    detached: true,
    stdio: ["ignore", log.fd, log.fd],
  });
  let ending: string | null = null;
  child.on("error", (error) => {
    ending = error.message;
  });
  child.on("exit", (code, signal) => {
    ending = `It ended with ${signal ?? `status ${code}`}.`;
  });
  child.unref();
  await log.close();

  const failure = async (): Promise<string | null> =>
    ending &&
    `${(await lastWords(logPath, start)) || (await lackOfSpace(home)) || ending}\nIts log is ${logPath}.`;
  return { child, failure };
}

/** The daemon has another working folder, where a relative path would name something else. */
function withAbsolutePrograms(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const entries = Object.entries(env).map(([name, value]) => {
    const isPath = /^SHONIN_(\w+_BIN|BROWSER)$/.test(name) && value?.includes("/");
    return [name, isPath && value ? resolve(value) : value];
  });
  return Object.fromEntries(entries);
}

/** On a full disk the daemon cannot write why it ended. */
async function lackOfSpace(home: string): Promise<string | null> {
  const { bavail } = await statfs(home);
  return bavail === 0 ? `The disk that holds ${home} is full. Free some space, and try again.` : null;
}

async function lastWords(logPath: string, start: number): Promise<string> {
  const lines = (await text(createReadStream(logPath, { start }))).split("\n");
  return lines
    .map(lastWordsIn)
    .filter(Boolean)
    .slice(-20)
    .join("\n")
    .replace(/^error: /, "");
}

/** Of the daemon's JSON lines, only the one that ended it. What Node or a library printed is kept. */
function lastWordsIn(line: string): string | undefined {
  if (!line.startsWith("{")) return line;
  const entry = parseJson(line) as { level?: string; msg?: string } | null | undefined;
  return entry?.level === "fatal" ? entry.msg : undefined;
}
