import { rm } from "node:fs/promises";
import { join } from "node:path";
import { writeFileAtomic } from "@shonin/host/files/atomic";
import { acquireLock } from "@shonin/host/lock/lock";
import { version } from "../../../package.json";
import { ensureAdminToken } from "./admin-token.ts";
import { startHousekeeping } from "./housekeeping.ts";
import { startServer } from "./http/server.ts";
import { startParts } from "./lifetime.ts";
import { startReconciler } from "./queue/reconciler.ts";
import { openRuntime } from "./runtime.ts";
import { startWebhookSender } from "./webhooks/sender.ts";
import { startWorker, type WorkerOptions } from "./worker/worker.ts";

export type DaemonOptions = {
  home: string;
  env: NodeJS.ProcessEnv;
  /** Default: the usual port, or a free one if that is taken. */
  port?: number;
  host?: string;
} & WorkerOptions;

export type Daemon = {
  url: string;
  /** Resolves once it can be stopped without cutting a step short. */
  drain(): Promise<void>;
  /** Running steps are stopped and queued again. */
  stop(): Promise<void>;
};

/** A server, with a worker unless `concurrency` is 0. */
export async function startDaemon(options: DaemonOptions): Promise<Daemon> {
  const { home, env, port, host = "127.0.0.1" } = options;
  if (env.SHONIN_STEP_HOME && options.concurrency !== 0)
    throw new Error(
      "SHONIN_STEP_HOME is for `shonin worker`. Run one beside `shonin serve --concurrency 0`.",
    );
  return startParts(home, async (log, defer) => {
    defer((await acquireLock(join(home, "daemon.lock"))).release);
    const addressFile = join(home, "daemon.json");
    await rm(addressFile, { force: true });

    const runtime = await openRuntime({ home, disk: home, env, log }, defer);
    await ensureAdminToken(runtime);
    const worker = options.concurrency === 0 ? null : await startWorker(runtime, options);
    if (worker) defer(worker.stop);
    defer(startWebhookSender(runtime).stop);
    defer(startHousekeeping(runtime).stop);
    defer(startReconciler(runtime, worker).stop);
    const { url, close } = await startServer(runtime, {
      port,
      host,
      containment: worker?.containment ?? null,
    });
    defer(close);

    await writeFileAtomic(addressFile, `${JSON.stringify({ url, pid: process.pid, version })}\n`);
    defer(() => rm(addressFile, { force: true }));
    log.info({ url, version }, "Serving");
    // A laptop that shuts down allows no time to drain, and has no other worker to hand over to.
    const drains = runtime.databaseKind === "postgres";
    return { url, drain: async () => (drains ? worker?.drain() : undefined) };
  });
}
