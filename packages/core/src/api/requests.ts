import { z } from "zod";
import { projectSettingsSchema, settingsPatchSchema } from "../project/schema.ts";
import { byteLength } from "../text/cut.ts";
import { authorSchema } from "./commit.ts";
import { maxAttachments, maxComments, maxTextBytes } from "./limits.ts";
import { kindSchema, stateSchema } from "./task.ts";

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

const attachments = z
  .array(label("attachments", 100))
  .max(maxAttachments.atOnce, `attachments is over the limit of ${maxAttachments.atOnce} files`)
  .optional()
  .describe("Ids from `POST /v1/attachments`.");

const comment = z.strictObject({
  path: z.string({ error: "path must be text" }).min(1, "path is blank").max(4096),
  line: z.int({ error: "line must be a whole number" }).min(1, "line starts at 1"),
  side: z.enum(["new", "old"]).optional().describe("`old` is a line of the base. Default: `new`."),
  text: prose("text").max(8192, "text of a comment is over the limit of 8,192 characters"),
});

export const createProjectSchema = z.strictObject({
  repo: label("repo", 4096).describe("An absolute path on the daemon's machine, or a git URL."),
  name: label("name", 100).optional(),
  settings: projectSettingsSchema.optional(),
});

export const updateProjectSchema = z.strictObject({
  name: label("name", 100).optional(),
  repo: label("repo", 4096).optional().describe("Where the same repository is now."),
  settings: projectSettingsSchema.optional().describe("Merged into the project's settings, key by key."),
  unset: z.array(z.string()).optional().describe("Settings to remove, such as `test` or `env.NAME`."),
});

export const createTaskSchema = z.strictObject({
  project: label("project", 100).describe("A project's id or name."),
  kind: kindSchema.optional(),
  prompt: prose("prompt"),
  attachments,
  answerOf: label("answerOf", 100).optional().describe("An answered question, which the planner is shown."),
  base: label("base", 255).optional().describe("A branch, tag or commit. Default: the repository's HEAD."),
  after: label("after", 100).optional().describe("A task to wait for. Its commit becomes this one's base."),
  author: authorSchema.optional().describe("Of the task's commits. Default: from the token."),
  settings,
  toolchain: z
    .record(z.string(), z.string())
    .optional()
    .describe("PATH and the like, from the shell of a local client. Other variables are ignored."),
});

const planHash = label("planHash", 128);

export const approveSchema = z.strictObject({
  planHash,
  note: prose("note").optional().describe("Goes to the agent with the plan, and into the receipt."),
  settings,
});
export const editPlanSchema = z.strictObject({ planHash, text: prose("text") });
export const reviseSchema = z.strictObject({
  note: prose("note"),
  planHash: planHash.optional().describe("The `plan.hash` that this answers."),
  attachments,
  settings,
});
export const replySchema = z.strictObject({
  text: prose("text").optional(),
  parkId: label("parkId", 100).optional().describe("The `parked.id` that this answers."),
  comments: z.array(comment).max(maxComments, `comments is over the limit of ${maxComments}`).optional(),
  commit: label("commit", 64)
    .optional()
    .describe("The snapshot that the comments are on. Default: the latest."),
  attachments,
  settings,
});
export const messageRequestSchema = z.strictObject({ text: prose("text") });
export const rewindSchema = z.strictObject({
  commit: label("commit", 64).describe("One of the task's snapshots, or its prefix."),
  text: prose("text").optional().describe("For the agent. Without it, that snapshot is tested as it is."),
});
export const uploadQuerySchema = z.object({ name: label("name", 200) });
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
  merge: z.literal("refused").optional().describe("Only done tasks whose merge was refused."),
});

export const snapshotQuerySchema = z.object({
  commit: label("commit", 64)
    .optional()
    .describe("One of the task's snapshots, or its prefix. Default: the latest."),
});

export const rangeQuerySchema = snapshotQuerySchema.extend({
  from: label("from", 64)
    .optional()
    .describe("Another snapshot, or its prefix, to compare with. Default: the base."),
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
  until: z
    .enum(["settled", "idle"])
    .optional()
    .describe(
      "`settled` also ends when the task waits for a person. `idle` is the same, but not while a baseline, proof, recheck or merge is pending.",
    ),
});

export type CreateProject = z.infer<typeof createProjectSchema>;
export type UpdateProject = z.infer<typeof updateProjectSchema>;
export type CreateTask = z.infer<typeof createTaskSchema>;
export type Approve = z.infer<typeof approveSchema>;
export type Revise = z.infer<typeof reviseSchema>;
export type Rewind = z.infer<typeof rewindSchema>;
export type Reply = z.infer<typeof replySchema>;
