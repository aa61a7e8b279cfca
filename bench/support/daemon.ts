import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { type Client, createClient } from "@shonin/client/client";
import { offlineEnvironment } from "@shonin/scripted-model/environment";
import { needClaude } from "./needs.ts";
import type { Services } from "./services.ts";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const shoninBin = join(root, "dist/shonin.js");
export const standIn = join(root, "test/support/stand-in-agent.mjs");

export type Options = {
  /** Flags for `shonin serve` or `shonin worker`. */
  args?: string[];
  env?: Record<string, string>;
  /** A scripted model's address, for the real `claude`. Default: the stand-in agent. */
  modelUrl?: string;
  /** Default: the embedded database. The caller stops these. */
  services?: Services;
  /** A folder that outlives the process, for a second start. Default: a new one, which `stop` removes. */
  folder?: string;
};

export type Process = {
  pid: number;
  /** Holds `home`, and has room for repositories. */
  folder: string;
  home: string;
  env: Record<string, string>;
  stop(): Promise<void>;
};

export type Daemon = Process & { url: string; token: string; client: Client };

/** The built daemon. It starts from an empty environment, so it can reach no login on this machine. */
export async function startDaemon(options: Options = {}): Promise<Daemon> {
  const { url, ...started } = await start(["serve", "--port", "0"], "Serving", options);
  const token = readFileSync(join(started.home, "token"), "utf8").trim();
  return { ...started, url, token, client: createClient({ url: () => url, token }) };
}

export function startWorker(options: Options & { services: Services }): Promise<Process> {
  return start(["worker"], "Working", options);
}

export function temporaryFolder(): string {
  return realpathSync(mkdtempSync(join(tmpdir(), "shonin-bench-")));
}

async function start(command: string[], ready: string, options: Options): Promise<Process & { url: string }> {
  const folder = options.folder ?? temporaryFolder();
  const home = join(folder, "state");
  const env = { SHONIN_HOME: home, ...environment(join(folder, "user"), options) };
  const args = [shoninBin, ...command, ...(options.args ?? [])];
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  const { url } = await new Promise<{ url: string }>((resolve, reject) => {
    let log = "";
    createInterface({ input: child.stderr }).on("line", (line) => {
      log = `${log.slice(-4000)}${line}\n`;
      if (line.includes(`"msg":"${ready}"`)) resolve(JSON.parse(line));
    });
    exited.then(() => reject(new Error(`shonin ${command[0]} exited:\n${log}`)), reject);
  });
  const stop = async (): Promise<void> => {
    child.kill("SIGINT");
    await exited;
    if (!options.folder) rmSync(folder, { recursive: true, force: true });
  };
  return { pid: child.pid ?? Number.NaN, url, folder, home, env, stop };
}

function environment(user: string, { modelUrl, services, env }: Options): Record<string, string> {
  mkdirSync(user, { recursive: true });
  return {
    PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    HOME: user,
    SHELL: "/bin/bash",
    SHONIN_CLAUDE_BIN: modelUrl ? needClaude() : standIn,
    ...(modelUrl && offlineEnvironment({ url: modelUrl, home: user })),
    ...(services && { SHONIN_DATABASE_URL: services.databaseUrl, SHONIN_REDIS_URL: services.redisUrl }),
    ...env,
  };
}
