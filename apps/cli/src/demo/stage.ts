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

type Play<Result> = (client: Client, repo: string) => Promise<Result>;

/** As `onStage`, with the demo's script for a model. */
export async function onScriptedStage(claude: string, play: Play<void>): Promise<void> {
  const model = await startScriptedModel(demoScript);
  // Nothing else is inherited, so no login, key or setting of the user's can be reached or billed.
  const environment = (home: string): NodeJS.ProcessEnv => ({
    ...offlineEnvironment({ url: model.url, home }),
    SHONIN_CLAUDE_BIN: claude,
  });
  await onStage(environment, play).finally(model.close);
}

/** Runs `play` against a repository and a daemon of its own, and removes them however it ends. */
export async function onStage<Result>(
  environment: (emptyHome: string) => NodeJS.ProcessEnv,
  play: Play<Result>,
): Promise<Result> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), "shonin-demo-")));
  let daemon: ChildProcess | undefined;
  try {
    const [home, state, temporary, repo] = [
      join(folder, "home"),
      join(folder, "state"),
      join(folder, "tmp"),
      join(folder, "median"),
    ];
    await Promise.all([mkdir(home), mkdir(temporary)]);
    // Last, since Node's own folder may hold another copy of the agent than the one that the user runs.
    const PATH = [process.env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter);
    await makeDemoRepository(repo, { PATH, HOME: home });
    await ensureDaemon(state, async () => {
      const launch = await launchDaemon(state, { ...environment(home), PATH, TMPDIR: temporary }, [
        "--port",
        "0",
      ]);
      daemon = launch.child;
      return launch;
    });
    return await play(localClient(state), repo);
  } finally {
    if (daemon) await stop(daemon);
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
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
