import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants } from "node:fs";
import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import type { Client } from "@shonin/client/client";
import { offlineEnvironment } from "@shonin/scripted-model/environment";
import { startScriptedModel } from "@shonin/scripted-model/server";
import { localClient } from "../daemon/connect.ts";
import { launchDaemon } from "../daemon/launch.ts";
import { ensureDaemon } from "../daemon/start.ts";
import { makeDemoRepository } from "./project.ts";
import { demoScript } from "./script.ts";

const stopPatienceMs = 20_000;

/** Runs `play` against a repository, a model and a daemon of its own, and removes them however it ends. */
export async function onStage(
  claude: string,
  play: (client: Client, repo: string) => Promise<void>,
): Promise<void> {
  const model = await startScriptedModel(demoScript);
  let folder: string | undefined;
  let daemon: ChildProcess | undefined;
  try {
    folder = await realpath(await mkdtemp(join(tmpdir(), "shonin-demo-")));
    const [home, state, temporary, repo] = [
      join(folder, "home"),
      join(folder, "state"),
      join(folder, "tmp"),
      join(folder, "median"),
    ];
    await Promise.all([mkdir(home), mkdir(temporary)]);
    // Nothing else is inherited, so no login, key or setting of the user's can be reached or billed.
    const env = {
      ...offlineEnvironment({ url: model.url, home }),
      PATH: [dirname(process.execPath), process.env.PATH].filter(Boolean).join(delimiter),
      TMPDIR: temporary,
      SHONIN_CLAUDE_BIN: claude,
    };
    await makeDemoRepository(repo, env);
    await ensureDaemon(state, async () => {
      const launch = await launchDaemon(state, env, ["--port", "0"]);
      daemon = launch.child;
      return launch;
    });
    await play(localClient(state), repo);
  } finally {
    if (daemon) await stop(daemon);
    await model.close();
    if (folder) await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function findClaude(): string {
  const named = process.env.SHONIN_CLAUDE_BIN;
  const program = named || "claude";
  const folders = program.includes("/") ? ["."] : (process.env.PATH ?? "").split(delimiter);
  const found = folders.map((folder) => resolve(folder, program)).find(isExecutable);
  if (found) return found;
  throw new Error(
    `The demo runs the real \`claude\` program, and ${named ? `SHONIN_CLAUDE_BIN names none: ${named}` : "there is none on PATH"}.\nInstall it with \`npm install -g @anthropic-ai/claude-code\`, or set SHONIN_CLAUDE_BIN. It needs no account for this.`,
  );
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

async function stop(daemon: ChildProcess): Promise<void> {
  if (!daemon.kill("SIGTERM")) return;
  const deadline = setTimeout(() => daemon.kill("SIGKILL"), stopPatienceMs);
  daemon.ref();
  await once(daemon, "exit");
  clearTimeout(deadline);
}
