import { chmod, mkdir, readFile, rm } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { writeFileAtomic } from "@shonin/host/files/atomic";
import { acquireLock } from "@shonin/host/lock/lock";
import { version } from "../../../package.json";
import { startServer } from "./http/server.ts";
import { createLogger } from "./logger.ts";
import { startReconciler } from "./queue/reconciler.ts";
import { openServices, type Services } from "./services.ts";
import type { BenchOptions } from "./steps/bench.ts";
import { startWorker } from "./steps/worker.ts";
import { newToken, saveToken } from "./store/tokens.ts";

export type DaemonOptions = {
  home: string;
  env: NodeJS.ProcessEnv;
  /** Default: the usual port, or a free one if that is taken. */
  port?: number;
  host?: string;
  /** Steps at once. With 0 there is no worker. */
  concurrency?: number;
} & BenchOptions;

export type Daemon = {
  url: string;
  /** Running steps are stopped and queued again. */
  stop(): Promise<void>;
};

export async function startDaemon(options: DaemonOptions): Promise<Daemon> {
  const { home, env, port, host = "127.0.0.1", concurrency = Math.max(4, availableParallelism()) } = options;
  const log = createLogger();
  const closers: (() => Promise<void>)[] = [];
  const defer = (close: () => Promise<void>): void => void closers.push(close);
  let stopping: Promise<void> | undefined;

  async function closeAll(): Promise<void> {
    for (const close of closers.toReversed())
      await close().catch((err: unknown) => log.error({ err }, "Stopping"));
  }

  try {
    await mkdir(home, { recursive: true, mode: 0o700 });
    await chmod(home, 0o700);
    defer((await acquireLock(join(home, "daemon.lock"))).release);
    const addressFile = join(home, "daemon.json");
    await rm(addressFile, { force: true });

    const services = await openServices({ home, env, log }, defer);
    await ensureAdminToken(services);
    const worker = concurrency > 0 ? await startWorker(services, { ...options, concurrency }) : null;
    if (worker) defer(worker.stop);
    defer(startReconciler(services, worker).stop);
    const { url, close } = await startServer(services, {
      port,
      host,
      containment: worker?.containment ?? null,
    });
    defer(close);

    await writeFileAtomic(addressFile, `${JSON.stringify({ url, pid: process.pid, version })}\n`);
    defer(() => rm(addressFile, { force: true }));
    log.info({ url, version }, "Serving");
    return { url, stop: () => (stopping ??= closeAll()) };
  } catch (error) {
    await closeAll();
    throw error;
  }
}

async function ensureAdminToken({ home, db }: Services): Promise<void> {
  const path = join(home, "token");
  const saved = (await readFile(path, "utf8").catch(() => "")).trim();
  const token = saved || newToken();
  if (!saved) await writeFileAtomic(path, `${token}\n`, 0o600);
  await saveToken(db, "admin", token);
}
