import type { AccountAgent } from "@shonin/core/accounts/agents";
import type { RateWindow } from "@shonin/core/api/accounts";
import type { AttachedFile } from "@shonin/core/api/collaboration";
import type { Delivery, Webhook } from "@shonin/core/api/webhooks";
import type { Role } from "@shonin/core/people/roles";
import type { ProjectSettings } from "@shonin/core/project/settings";
import type { Tally } from "@shonin/core/stats/tally";
import type { WantedJob } from "@shonin/core/task/jobs";
import type { TaskRecord } from "@shonin/core/task/record";
import type { JobKind, State } from "@shonin/core/task/states";
import type { Message } from "@shonin/core/webhook/message";
import { type SQL, sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  customType,
  doublePrecision,
  index,
  integer,
  jsonb,
  pgSchema,
  primaryKey,
  text,
  timestamp,
  uniqueIndex,
} from "drizzle-orm/pg-core";
import type { SharedResult } from "./results.ts";
import type { WorkerFacts } from "./workers.ts";

// BullMQ's tables share the database, and one of them is called `event`.
export const shonin = pgSchema("shonin");

const bytes = customType<{ data: Uint8Array }>({ dataType: () => "bytea" });
const moment = (name: string) => timestamp(name, { withTimezone: true, mode: "date" });

export const projects = shonin.table("projects", {
  id: text("id").primaryKey(),
  name: text("name").notNull(),
  repo: text("repo").notNull(),
  settings: jsonb("settings").$type<ProjectSettings>().notNull(),
  /** The name of its mirror's folder, which outlives a move of `repo`. Null: as `mirrorNameOf` derives it. */
  mirror: text("mirror"),
  /** When one of its steps last started, so that projects take turns. */
  servedAt: moment("served_at"),
  createdAt: moment("created_at").notNull().defaultNow(),
});

/** Written once, because a query uses a partial index only if it has the same condition. */
export const isNotMerged: SQL = sql`state = 'done' and record -> 'merge' ->> 'status' = 'refused'`;

export const tasks = shonin.table(
  "tasks",
  {
    id: text("id").primaryKey(),
    /** Orders lists, and is their cursor. */
    number: bigint("number", { mode: "number" }).notNull().generatedAlwaysAsIdentity(),
    project: text("project")
      .notNull()
      .references(() => projects.id),
    recordVersion: integer("record_version").notNull().default(1),
    /** The fold of its lifecycle events: use `readRecord`. `state` and `waitsFor` are copies, for queries. */
    record: jsonb("record").$type<TaskRecord>().notNull(),
    state: text("state").$type<State>().notNull(),
    /** The task whose end it waits for. */
    waitsFor: text("waits_for"),
    lastSeq: integer("last_seq").notNull(),
    /** `lastSeq` when retention last removed its output. */
    prunedSeq: integer("pruned_seq").notNull().default(0),
    /** The variables that the task was given, and the submitter's toolchain. No event or answer holds them. */
    environment: jsonb("environment").$type<Record<string, string>>().notNull(),
    idempotencyKey: text("idempotency_key").unique(),
    requestHash: text("request_hash"),
  },
  (table) => [
    uniqueIndex("tasks_by_number").on(table.number),
    index("tasks_by_state").on(table.state, table.number),
    index("tasks_by_project").on(table.project, table.number),
    index("tasks_by_version").on(table.recordVersion),
    index("tasks_not_merged").on(table.number).where(isNotMerged),
    index("tasks_chained").on(table.waitsFor).where(sql`waits_for is not null`),
  ],
);

/** A row for each job that a task wants, written with the task. One that is called off stays until it has stopped. */
export const jobs = shonin.table(
  "jobs",
  {
    id: text("id").primaryKey(),
    taskId: text("task_id")
      .notNull()
      .references(() => tasks.id),
    project: text("project").notNull(),
    kind: text("kind").$type<JobKind>().notNull(),
    ticket: integer("ticket").notNull(),
    commit: text("commit").notNull(),
    inputKey: text("input_key"),
    /** The key of its account, if it runs the agent. */
    payer: text("payer"),
    affinity: text("affinity"),
    delay: text("delay").$type<WantedJob["delay"]>(),
    notBefore: moment("not_before"),
    queuedAt: moment("queued_at").notNull(),
    isCalledOff: boolean("is_called_off").notNull().default(false),
    /** New with each claim. Every write of the job carries it, so that a worker which has lost it changes nothing. */
    lease: text("lease"),
    worker: text("worker"),
    /** How often its worker has died with it. */
    losses: integer("losses").notNull().default(0),
  },
  (table) => [
    index("jobs_by_task").on(table.taskId),
    index("jobs_leased").on(table.worker).where(sql`lease is not null`),
  ],
);

export const events = shonin.table(
  "events",
  {
    taskId: text("task_id")
      .notNull()
      .references(() => tasks.id),
    seq: integer("seq").notNull(),
    /** The place among all tasks' lifecycle events, in commit order. Null for output. */
    position: bigint("position", { mode: "number" }),
    /** Kept as text, so that it is sent as it was stored, with any fields that this version does not know. */
    json: text("json").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.taskId, table.seq] }),
    uniqueIndex("events_by_position").on(table.position).where(sql`position is not null`),
  ],
);

/** A sequence hands out numbers in the order of asking, with gaps. A locked row does so in commit order. */
export const counters = shonin.table("counters", {
  name: text("name").primaryKey(),
  value: bigint("value", { mode: "number" }).notNull(),
});

/** Each snapshot as a git bundle from its base, so that the work outlives the folders that it was made in. */
export const snapshots = shonin.table(
  "snapshots",
  {
    taskId: text("task_id")
      .notNull()
      .references(() => tasks.id),
    commit: text("commit").notNull(),
    part: integer("part").notNull(),
    bytes: bytes("bytes").notNull(),
    savedAt: moment("saved_at").notNull().defaultNow(),
  },
  (table) => [
    primaryKey({ columns: [table.taskId, table.commit, table.part] }),
    index("snapshots_by_commit").on(table.commit),
  ],
);

/** The recent commits under tasks' bases, which the repository may rewrite and forget. Each is stored once. */
export const historyCommits = shonin.table(
  "history_commits",
  {
    project: text("project")
      .notNull()
      .references(() => projects.id, { onDelete: "cascade" }),
    commit: text("commit").notNull(),
    /** Null if the commit cannot be kept. */
    bundle: text("bundle"),
  },
  (table) => [primaryKey({ columns: [table.project, table.commit] })],
);

export const historyBundles = shonin.table(
  "history_bundles",
  {
    project: text("project")
      .notNull()
      .references(() => projects.id, { onDelete: "cascade" }),
    bundle: text("bundle").notNull(),
    part: integer("part").notNull(),
    bytes: bytes("bytes").notNull(),
  },
  (table) => [primaryKey({ columns: [table.project, table.bundle, table.part] })],
);

/** The pictures of a task's previews. */
export const artifacts = shonin.table(
  "artifacts",
  {
    taskId: text("task_id")
      .notNull()
      .references(() => tasks.id),
    id: text("id").notNull(),
    bytes: bytes("bytes").notNull(),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.id] })],
);

/** Files that people upload. A task names those that it uses. */
export const attachments = shonin.table("attachments", {
  id: text("id").primaryKey(),
  name: text("name").notNull(),
  type: text("type").$type<AttachedFile["type"]>().notNull(),
  content: bytes("content").notNull(),
  isUsed: boolean("is_used").notNull().default(false),
  createdAt: moment("created_at").notNull().defaultNow(),
});

/** What jobs with the same input key share: the tests on one commit, under one set of settings. */
export const results = shonin.table("results", {
  inputKey: text("input_key").primaryKey(),
  value: jsonb("value").$type<SharedResult>().notNull(),
  /** A job that is asked for later runs by itself. */
  sharedUntil: moment("shared_until").notNull(),
});

/** Projects that were removed, so that every process can clear its own disk. */
export const removals = shonin.table("removals", {
  project: text("project").primaryKey(),
  mirror: text("mirror").notNull(),
  tasks: jsonb("tasks").$type<string[]>().notNull(),
  removedAt: moment("removed_at").notNull().defaultNow(),
});

/** The sum of each day's lifecycle events. It is a cache: without its rows and its counter, it is counted again. */
export const stats = shonin.table(
  "stats",
  {
    project: text("project").notNull(),
    day: text("day").notNull(),
    tally: jsonb("tally").$type<Tally>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.project, table.day] })],
);

export const accounts = shonin.table("accounts", {
  id: text("id").primaryKey(),
  label: text("label").notNull(),
  agent: text("agent").$type<AccountAgent>().notNull(),
  folder: text("folder"),
  /** The agent needs them as they are. No event or answer holds their values. */
  variables: jsonb("variables").$type<Record<string, string>>().notNull(),
  concurrency: integer("concurrency").notNull(),
  createdAt: moment("created_at").notNull().defaultNow(),
  createdBy: text("created_by"),
  removedAt: moment("removed_at"),
});

/** What agents last said of an account's limits. Default accounts have a key here, and no row above. */
export const accountUsage = shonin.table("account_usage", {
  key: text("key").primaryKey(),
  limitedUntil: moment("limited_until"),
  limitedAt: moment("limited_at"),
  windows: jsonb("windows").$type<Record<string, RateWindow>>().notNull(),
});

/** What a task has cost under each account that it ran on. Null is a cost that was never reported. */
export const spend = shonin.table(
  "spend",
  {
    taskId: text("task_id")
      .notNull()
      .references(() => tasks.id),
    account: text("account").notNull(),
    project: text("project").notNull(),
    costUsd: doublePrecision("cost_usd"),
    equivalentUsd: doublePrecision("equivalent_usd"),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.account] })],
);

export const tokens = shonin.table("tokens", {
  id: text("id").primaryKey(),
  name: text("name").notNull(),
  email: text("email"),
  fullName: text("full_name"),
  role: text("role").$type<Role>().notNull(),
  hash: text("hash").notNull().unique(),
  createdAt: moment("created_at").notNull().defaultNow(),
  createdBy: text("created_by"),
  /** To the minute. */
  lastUsedAt: moment("last_used_at"),
  expiresAt: moment("expires_at"),
  /** The row stays, or a restart would register $SHONIN_HOME/token anew. */
  revokedAt: moment("revoked_at"),
  revokedBy: text("revoked_by"),
});

/** What a browser holds in place of a token: a one-time link, and the cookie that it becomes. */
export const sessions = shonin.table("sessions", {
  hash: text("hash").primaryKey(),
  tokenId: text("token_id")
    .notNull()
    .references(() => tokens.id),
  kind: text("kind").$type<"link" | "cookie">().notNull(),
  expiresAt: moment("expires_at").notNull(),
});

export const workers = shonin.table("workers", {
  id: text("id").primaryKey(),
  state: text("state").$type<"working" | "draining" | "stopped">().notNull(),
  facts: jsonb("facts").$type<WorkerFacts>().notNull(),
  seenAt: moment("seen_at").notNull(),
});

export const webhooks = shonin.table("webhooks", {
  id: text("id").primaryKey(),
  url: text("url").notNull(),
  format: text("format").$type<Webhook["format"]>().notNull(),
  /** Null for every project. */
  project: text("project").references(() => projects.id),
  /** Signing needs it as it is, so it cannot be hashed. */
  secret: text("secret").notNull(),
  lastDelivery: jsonb("last_delivery").$type<Delivery>(),
  createdAt: moment("created_at").notNull().defaultNow(),
});

/** What webhooks have yet to be sent. A row goes once it is delivered or given up. */
export const outbox = shonin.table(
  "outbox",
  {
    id: text("id").primaryKey(),
    webhook: text("webhook")
      .notNull()
      .references(() => webhooks.id, { onDelete: "cascade" }),
    message: jsonb("message").$type<Message>().notNull(),
    tries: integer("tries").notNull().default(0),
    /** When the next try may start. During a try, when its sender counts as dead. */
    dueAt: moment("due_at").notNull().defaultNow(),
    createdAt: moment("created_at").notNull().defaultNow(),
  },
  (table) => [index("outbox_due").on(table.webhook, table.dueAt)],
);
