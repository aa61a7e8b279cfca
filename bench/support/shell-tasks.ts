import { fileURLToPath } from "node:url";
import type { State } from "@shonin/core/task/states";
import { type Daemon, type Options, startDaemon } from "./daemon.ts";
import { makeRepo } from "./repo.ts";

export const shellAgentEnv = {
  SHONIN_CLAUDE_BIN: fileURLToPath(new URL("shell-agent.sh", import.meta.url)),
  SHONIN_RATE_LIMIT: "0",
};

export function startShellDaemon(options: Options = {}): Promise<Daemon> {
  return startDaemon({ ...options, env: { ...shellAgentEnv, ...options.env } });
}

/** A project in which the shell agent runs `script`. Gives its id. */
export async function addProject({ client, folder }: Daemon, script: string, test = "true"): Promise<string> {
  const repo = makeRepo(folder, { ".stand-in.sh": `${script}\n` });
  // Steps are admitted by their cap, and a hundred of these fit in 8 GB.
  const settings = { test, baseline: false, memory: "64M", testConcurrency: 4 };
  return (await client.createProject({ repo, settings })).id;
}

/** Submits a task, and waits for its plan. Gives its id. */
export async function plan(daemon: Daemon, project: string): Promise<string> {
  const { id } = await daemon.client.createTask({ project, prompt: "Change a file." });
  await settle(daemon, id, "awaiting_approval");
  return id;
}

export async function approve({ client }: Daemon, id: string): Promise<void> {
  const { plan } = await client.getTask(id);
  await client.approve(id, { planHash: plan?.hash ?? "" });
}

/** Takes a task from its submission to done. Gives its id. */
export async function runTask(daemon: Daemon, project: string): Promise<string> {
  const id = await plan(daemon, project);
  await approve(daemon, id);
  await settle(daemon, id, "done");
  return id;
}

/** Reads none of the task's output so far. */
export async function settle({ client }: Daemon, id: string, expected: State): Promise<void> {
  const after = (await client.getTask(id)).seq;
  for await (const frame of client.followTask(id, { after, until: "settled" })) {
    if (frame.type !== "end" || frame.state === expected) continue;
    const got = JSON.stringify(await client.getTask(id));
    throw new Error(`Expected a task to settle as ${expected}; got ${frame.state}: ${got}`);
  }
}

/** The line with which `claude` says `text`. */
export function agentLine(text: string): string {
  return `${JSON.stringify({ type: "assistant", message: { content: [{ type: "text", text }] } })}\n`;
}
