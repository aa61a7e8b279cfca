import { z } from "zod";
import { createTaskSchema } from "./requests.ts";
import { backlogRefSchema, baseSchema, taskSchema } from "./task.ts";

const file = z
  .string({ error: "file must be text" })
  .regex(/^\P{Cc}{1,4096}$/u, "file must be a path from the repository's root")
  .optional()
  .describe("A file, or a folder of `*.md` files, from the repository's root. Default: docs/features.");

export const backlogQuerySchema = z.object({ file, base: createTaskSchema.shape.base });

export const startBacklogSchema = createTaskSchema.omit({ project: true, prompt: true }).extend({
  file,
  line: z.int().min(1).optional().describe("The line of the item to start. Default: the next open one."),
  text: z.string().optional().describe("Refuse unless the item on `line` still has this text."),
  all: z.boolean().optional().describe("Also start every open item after it, as a chain."),
});

const backlogItemSchema = backlogRefSchema
  .extend({
    title: z.string().describe("`text`, with the lines that it wraps onto. It is Markdown."),
    number: z.int().describe("Its place among the file's items, from 1."),
    line: z.int(),
    headings: z.array(z.string()).describe("The headings and plain list items that it stands under."),
    status: z.enum(["open", "done", "self_checked"]).describe("What the file says."),
    task: taskSchema.nullable().describe("An open item's task, unless that is cancelled or merged."),
    doneBy: taskSchema.nullable().describe("A ticked or self-checked item's last task that is done."),
  })
  .meta({ id: "BacklogItem" });

export const backlogSchema = z
  .object({
    base: baseSchema,
    files: z.array(z.string()),
    items: z.array(backlogItemSchema),
    notices: z.array(z.string()),
  })
  .meta({ id: "Backlog" });

export const startedSchema = z.object({
  tasks: z.array(taskSchema).describe("In the order in which they run."),
  notices: z.array(z.string()),
});

export type Backlog = z.infer<typeof backlogSchema>;
export type BacklogItem = z.infer<typeof backlogItemSchema>;
export type BacklogQuery = z.infer<typeof backlogQuerySchema>;
export type StartBacklog = z.infer<typeof startBacklogSchema>;
export type Started = z.infer<typeof startedSchema>;
