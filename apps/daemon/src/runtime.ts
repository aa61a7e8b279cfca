import { join } from "node:path";
import { parseDuration } from "@shonin/core/project/units";
import { type Agents, createAgents } from "./agents/registry.ts";
import { type Database, type Db, openDatabase } from "./database/database.ts";
import type { Logger } from "./logger.ts";
import { createDispatcher, type Dispatcher } from "./queue/dispatcher.ts";
import { openQueues, type Queues } from "./queue/queue.ts";
import { createRepositories, type Repositories } from "./repositories.ts";
import { type Notifications, openNotifications } from "./store/notifications.ts";
import { refoldRecords } from "./store/records.ts";
import { type Retention, retentionFor } from "./store/retention.ts";
import { placesOn } from "./worker-disk.ts";

/** What the routes and the steps share. They know nothing of each other. */
export type Runtime = {
  /** The state folder, which no step may see. */
  home: string;
  /** The part of it that holds this process's own mirrors and task folders. */
  disk: string;
  /** The daemon's own environment. */
  env: NodeJS.ProcessEnv;
  log: Logger;
  timing: Timing;
  retention: Retention;
  databaseKind: Database["kind"];
  probeDatabase: Database["probe"];
  db: Db;
  notifications: Notifications;
  queues: Queues;
  dispatcher: Dispatcher;
  repositories: Repositories;
  agents: Agents;
};

export type Timing = { reconcileMs: number; heartbeatMs: number; workerDeadMs: number };

/** `defer` is given what must be closed, in the order of opening. */
export async function openRuntime(
  { home, disk, env, log }: Pick<Runtime, "home" | "disk" | "env" | "log">,
  defer: (close: () => Promise<void>) => void,
): Promise<Runtime> {
  const { SHONIN_DATABASE_URL: url, SHONIN_REDIS_URL: redisUrl } = env;
  if (redisUrl && !url) {
    throw new Error(
      "SHONIN_REDIS_URL is set without SHONIN_DATABASE_URL. Redis holds only the queue; set both.",
    );
  }
  const timing = timingFor(env.SHONIN_HEARTBEAT || "5s");
  const retention = retentionFor(env);
  const database = await openDatabase(url ? { url } : { folder: join(home, "database") });
  defer(database.close);
  await refoldRecords(database.db, log);
  const notifications = await openNotifications(database);
  defer(notifications.close);
  const queues = await openQueues(database, redisUrl || undefined, {
    onError: (err) => log.error({ err }, "Queue error"),
  });
  defer(queues.close);

  const { db, kind: databaseKind } = database;
  return {
    home,
    disk,
    env,
    log,
    timing,
    retention,
    databaseKind,
    probeDatabase: database.probe,
    db,
    notifications,
    queues,
    dispatcher: createDispatcher(db, queues, log),
    repositories: createRepositories(placesOn(disk).mirrors, db, log),
    agents: createAgents(env),
  };
}

function timingFor(heartbeat: string): Timing {
  const ms = parseDuration(heartbeat);
  if (!ms) throw new Error(`SHONIN_HEARTBEAT must be a duration such as "5s"; got "${heartbeat}".`);
  return { reconcileMs: ms, heartbeatMs: ms, workerDeadMs: 6 * ms };
}
