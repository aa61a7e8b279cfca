import { z } from "zod";

const by = z.string();
const at = z.string();

export const attachedFileSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    type: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp", "application/octet-stream"]),
    bytes: z.int(),
  })
  .meta({ id: "AttachedFile" });

export const messageSchema = z
  .object({
    id: z.int().describe("The `seq` of the event that sent it."),
    text: z.string(),
    status: z.enum(["queued", "read"]),
    arrives: z
      .enum(["tool_call", "turn"])
      .describe("Whether the agent gets it at its next tool call, or only with its next turn."),
    by,
    at,
  })
  .meta({ id: "Message" });

export const lineCommentSchema = z.object({
  commit: z.string().describe("The snapshot that was read."),
  path: z.string(),
  line: z.int(),
  side: z.enum(["new", "old"]).describe("`old` is a line of that snapshot's base."),
  code: z.string().describe("That line."),
  text: z.string(),
});

export const commentSchema = lineCommentSchema
  .extend({
    id: z.string(),
    isOpinion: z.boolean().describe("A reviewing model wrote it, and `by` names that."),
    by,
    at,
  })
  .meta({ id: "Comment" });

export const snapshotRefSchema = z.object({
  commit: z.string(),
  origin: z.enum(["agent", "rebase", "branch"]).describe("`branch` holds a person's commits."),
  attempt: z.int().nullable().describe("Null if the agent did not say that it was done."),
  at,
});

export const conflictSchema = z.object({
  onto: z.string().describe("The branch that had moved."),
  paths: z.array(z.string()),
  commit: z.string().describe("The snapshot with the markers. A diff from it shows the resolution."),
  resolvedIn: z.string(),
  summary: z.string().nullable().describe("The agent's words after that turn. Null where `summary` is."),
});

export type AttachedFile = z.infer<typeof attachedFileSchema>;
export type Message = z.infer<typeof messageSchema>;
export type LineComment = z.infer<typeof lineCommentSchema>;
export type Comment = z.infer<typeof commentSchema>;
export type SnapshotRef = z.infer<typeof snapshotRefSchema>;
export type Conflict = z.infer<typeof conflictSchema>;
