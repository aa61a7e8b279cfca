import { once } from "node:events";
import { get } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration, limitsFor } from "@shonin/core/project/units";
import { describeRun } from "@shonin/core/verification/excerpt";
import { runShell, type ShellRun } from "../shell.ts";
import type { Site } from "../site.ts";

/** Nothing could be looked at. The message is for the person, and perhaps the agent. */
export class NothingToSee extends Error {}

export type PreviewServer = { command: string; path: string; env: Record<string, string> };

const longestStartMs = 120_000;
const pollMs = 100;
/** A server that listens on "localhost" gets only one of these. */
const hosts = ["127.0.0.1", "[::1]"];

/** Runs the preview in the check folder, contained, for as long as `use` takes. */
export async function whileServing<Result>(
  site: Site,
  { command, path, env }: PreviewServer,
  use: (origin: string) => Promise<Result>,
): Promise<Result> {
  const port = await freePort();
  const stop = new AbortController();
  const signal = AbortSignal.any([site.signal, stop.signal]);
  // Dev servers open a browser of their own, unless BROWSER says not to.
  const variables = { BROWSER: "none", ...env, PORT: String(port) };
  const running = runShell(site, {
    phase: "preview",
    command,
    folder: "check",
    env: variables,
    until: signal,
  });
  const ended = running.catch(() => null).finally(() => stop.abort());

  try {
    const patienceMs = Math.min(longestStartMs, limitsFor(site.task.settings, "test").timeoutMs);
    const origin = await firstAnswer(port, path, Date.now() + patienceMs, signal);
    if (origin !== null) return await use(origin);
    stop.abort();
    throw new NothingToSee(whyNoAnswer(await running, patienceMs));
  } finally {
    stop.abort();
    await ended;
  }
}

function whyNoAnswer(run: ShellRun, patienceMs: number): string {
  const summary =
    run.outcome === "cancelled" || run.outcome === "timed_out"
      ? `The preview did not answer on $PORT within ${formatDuration(patienceMs)}. Its command must listen on that port.`
      : `The preview ended before it answered; its command must keep running. ${run.summary}`;
  return describeRun({ ...run, summary }, 2048);
}

async function firstAnswer(
  port: number,
  path: string,
  deadline: number,
  signal: AbortSignal,
): Promise<string | null> {
  while (!signal.aborted && Date.now() < deadline) {
    for (const origin of hosts.map((host) => `http://${host}:${port}`))
      if (await answers(origin + path, Math.max(1, deadline - Date.now()), signal)) return origin;
    await sleep(pollMs);
  }
  return null;
}

function answers(url: string, timeout: number, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const request = get(url, { signal, timeout, agent: false }, (response) => {
      resolve(true);
      response.destroy();
    });
    request.on("timeout", () => request.destroy()).on("error", () => resolve(false));
  });
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
