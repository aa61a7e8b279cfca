import { z } from "zod";
import { projectSettingsSchema, settingsPatchSchema } from "../project/schema.ts";
import { byteLength } from "../text/cut.ts";
import { maxTextBytes } from "./limits.ts";
import { stateSchema } from "./task.ts";

export const maxBodyBytes = 1024 * 1024;

const prose = (name: string) =>
  z
    .string({ error: `${name} must be text` })
    .refine((text) => text.trim() !== "", `${name} is blank; say what you want done`)
    .refine((text) => byteLength(text) <= maxTextBytes, `${name} is over the limit of 256 KiB; shorten it`);

const label = (name: string, maxLength: number) =>
  z
    .string({ error: `${name} must be text` })
    .min(1, `${name} is blank`)
    .max(maxLength, `${name} is over the limit of ${maxLength} characters`)
    .regex(/^\P{Cc}*$/u, `${name} may not hold control characters`);

const settings = settingsPatchSchema.optional();

export const createProjectSchema = z.strictObject({
  repo: label("repo", 4096).describe("An absolute path on the daemon's machine, or a git URL."),
  name: label("name", 100).optional(),
  settings: projectSettingsSchema.optional(),
});

export const updateProjectSchema = z.strictObject({
  name: label("name", 100).optional(),
  settings: projectSettingsSchema.optional().describe("Merged into the project's settings, key by key."),
  unset: z.array(z.string()).optional().describe("Settings to remove, such as `test` or `env.NAME`."),
});

export const createTaskSchema = z.strictObject({
  project: label("project", 100).describe("A project's id or name."),
  prompt: prose("prompt"),
  base: label("base", 255).optional().describe("A branch, tag or commit. Default: the repository's HEAD."),
  after: label("after", 100).optional().describe("A task to wait for. Its commit becomes this one's base."),
  settings,
  toolchain: z
    .record(z.string(), z.string())
    .optional()
    .describe("PATH and the like, from the shell of a local client. Other variables are ignored."),
});

export const approveSchema = z.strictObject({ planHash: label("planHash", 128), settings });
export const reviseSchema = z.strictObject({ note: prose("note") });
export const replySchema = z.strictObject({ text: prose("text").optional(), settings });
export const acceptSchema = z.strictObject({
  commit: label("commit", 64).describe("The full id of the commit that was looked at."),
});
export const emptySchema = z.strictObject({}).nullish();

export const signInSchema = z.strictObject({ token: z.string().max(200) });

export const idSchema = z.object({ id: label("id", 100) });

const pageQuerySchema = z.object({
  cursor: label("cursor", 100).optional(),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});

export const projectsQuerySchema = pageQuerySchema.extend({ repo: label("repo", 4096).optional() });

export const tasksQuerySchema = pageQuerySchema.extend({
  state: z
    .preprocess((value) => (typeof value === "string" ? value.split(",") : value), z.array(stateSchema))
    .optional()
    .describe("One state, or several with commas between them."),
  project: label("project", 100).optional(),
});

export const snapshotQuerySchema = z.object({
  commit: label("commit", 64)
    .optional()
    .describe("One of the task's snapshots, or its prefix. Default: the latest."),
});

const streamQuerySchema = z.object({
  after: z.coerce.number().int().min(0).optional().describe("`Last-Event-ID` wins over this."),
});

export const allStreamQuerySchema = z.object({
  after: z
    .union([z.literal("now"), z.coerce.number().int().min(0)], { error: 'after must be a number or "now"' })
    .optional()
    .describe("`now` skips the replay. `Last-Event-ID` wins over this."),
});

export const taskStreamQuerySchema = streamQuerySchema.extend({
  until: z.literal("settled").optional().describe("Also end when the task waits for a person."),
});

export type CreateProject = z.infer<typeof createProjectSchema>;
export type UpdateProject = z.infer<typeof updateProjectSchema>;
export type CreateTask = z.infer<typeof createTaskSchema>;
export type Approve = z.infer<typeof approveSchema>;
export type Reply = z.infer<typeof replySchema>;
