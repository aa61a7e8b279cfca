import { z } from "zod";
import { roles } from "../people/roles.ts";
import { projectSettingsSchema, settingsSchema } from "../project/schema.ts";
import { agentSchema, baseSchema, sourcesSchema } from "./task.ts";

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next: z.string().nullable() });

export const problemSchema = z
  .object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() })
  .meta({ id: "Problem" });

export const projectSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    repo: z.string(),
    settings: projectSettingsSchema.describe(
      "The project's own record. `holdout` and the values in `env` are hidden.",
    ),
  })
  .meta({ id: "Project" });

export const projectContentsSchema = z.object({
  tasks: z
    .int()
    .describe(
      "They go with their logs, snapshots, attachments, statistics and spend. Delivered branches stay.",
    ),
  unfinished: z
    .array(z.string())
    .describe("The first 20. While there are any, the project cannot be removed."),
  undelivered: z.int().describe("Cancelled tasks with work that may be on no branch."),
  secrets: z.array(z.string()).describe("The names in its `env`."),
  webhooks: z.int(),
});

const agentStatusSchema = agentSchema.extend({
  problem: z.string().nullable().describe("What stops the agent from working, with the fix."),
});

const containmentSchema = z
  .object({
    backend: z.enum(["systemd", "watchdog"]),
    isIsolated: z.boolean(),
    shortfalls: z.array(
      z.object({ lacks: z.enum(["systemd", "namespace"]), cause: z.string(), fix: z.string() }),
    ),
  })
  .meta({ id: "Containment" })
  .nullable()
  .describe("Null where this process runs no worker.");

export const dryRunSchema = z
  .object({
    base: baseSchema,
    settings: settingsSchema,
    sources: sourcesSchema,
    notices: z.array(z.string()),
    containment: containmentSchema,
    agent: agentStatusSchema,
  })
  .meta({ id: "DryRun" });

export const snapshotSchema = z
  .object({
    commit: z.string(),
    files: z.array(
      z.object({
        path: z.string(),
        status: z.enum(["added", "modified", "deleted", "renamed"]),
        from: z.string().optional(),
        added: z.int().nullable().describe("Lines, or null for a binary file."),
        removed: z.int().nullable(),
      }),
    ),
  })
  .meta({ id: "Snapshot" });

export const callerSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    role: z.enum(roles),
    email: z.string().nullable(),
    fullName: z.string().nullable(),
  })
  .meta({ id: "Caller" });

export const signInLinkSchema = z.object({
  path: z.string().describe("To open on this daemon. Add `&to=/tasks/ID` to land there."),
  expiresInSeconds: z.int(),
});

export const healthSchema = z.object({ status: z.literal("ok"), version: z.string() });

export const statusSchema = z
  .object({
    version: z.string(),
    database: z.enum(["embedded", "postgres"]),
    queue: z.enum(["postgres", "redis"]),
    containment: containmentSchema,
    busyTasks: z.int().describe("Tasks with a step running or queued."),
    agent: agentStatusSchema,
  })
  .meta({ id: "Status" });

export type Page<Item> = { items: Item[]; next: string | null };
export type Problem = z.infer<typeof problemSchema>;
export type Project = z.infer<typeof projectSchema>;
export type ProjectContents = z.infer<typeof projectContentsSchema>;
export type DryRun = z.infer<typeof dryRunSchema>;
export type Snapshot = z.infer<typeof snapshotSchema>;
export type Caller = z.infer<typeof callerSchema>;
export type SignInLink = z.infer<typeof signInLinkSchema>;
export type Health = z.infer<typeof healthSchema>;
export type Status = z.infer<typeof statusSchema>;
