import { z } from "zod";
import { rangeQuerySchema } from "./requests.ts";
import { snapshotSchema } from "./responses.ts";

const mode = z
  .string()
  .nullable()
  .describe("As git writes it, such as `100755`. Null where there is no file.");

export const changesSchema = z
  .object({
    commit: z.string(),
    files: z.array(
      snapshotSchema.shape.files.element.extend({
        label: z.string().describe("The path to show, with bytes that are not UTF-8 spelled out."),
        oldMode: mode,
        newMode: mode,
        version: z.string().describe("The same in two diffs that change this file in the same way."),
        isGenerated: z.boolean().describe("By its name, or by `linguist-generated` in the base."),
      }),
    ),
  })
  .meta({ id: "Changes" });

export const fileQuerySchema = rangeQuerySchema.extend({
  file: z.coerce.number().int().min(0).describe("A position in `files` of the same changes, from 0."),
});

const bytes = z.int().nullable();

export const fileDiffSchema = z
  .discriminatedUnion("kind", [
    z.object({
      kind: z.literal("text"),
      hunks: z.string().describe("Git's hunks, for reading: bytes that are not UTF-8 are spelled out."),
      before: z.string().nullable().describe("The old file, for more context. Null if it is large."),
    }),
    z.object({ kind: z.enum(["binary", "too_large"]), oldBytes: bytes, newBytes: bytes }),
  ])
  .meta({ id: "FileDiff" });

export const commentPlaceSchema = z
  .object({
    id: z.string(),
    path: z.string(),
    line: z.int().nullable().describe("The line, or what took its place. Null if the file has no lines now."),
    side: z.enum(["new", "old"]),
    isChanged: z.boolean().describe("Whether that line was changed after the comment's own snapshot."),
  })
  .meta({ id: "CommentPlace" });

export type Changes = z.infer<typeof changesSchema>;
export type FileQuery = z.infer<typeof fileQuerySchema>;
export type FileDiff = z.infer<typeof fileDiffSchema>;
export type CommentPlace = z.infer<typeof commentPlaceSchema>;
