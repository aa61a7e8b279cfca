import { z } from "zod";

export const mergeSchema = z
  .object({
    status: z
      .enum(["pending", "merged", "refused"])
      .describe("It stays pending while a rebased commit is tested, or mended by the agent."),
    target: z.string().describe("The branch."),
    allowSelfChecked: z.boolean(),
    allowKnownFailures: z.boolean().default(false),
    commitMessage: z.string().nullable().default(null).describe("In place of the agent's."),
    mustBeSigned: z.boolean().default(false),
    needsSignature: z.boolean().describe("It was refused only for want of a signed copy of the commit."),
    commit: z.string().nullable().describe("What landed: the tested commit, or a reworded or signed copy."),
    message: z.string(),
    by: z.string(),
    at: z.string(),
  })
  .meta({ id: "Merge" });

export const mergeRequestSchema = z
  .strictObject({
    commit: z
      .string()
      .regex(/^[0-9a-f]{4,64}$/, "commit must be a commit's id, or its first 4 characters or more")
      .optional()
      .describe("The commit that was read. The merge is refused if the task is at another."),
    into: z
      .string()
      .regex(/^[^\s\p{Cc}-][^\s\p{Cc}]{0,254}$/u, "into must be the name of a branch")
      .optional()
      .describe("Default: the branch that the task started from."),
    allowSelfChecked: z.boolean().optional().describe("Also land work that the server ran no tests on."),
    allowKnownFailures: z.boolean().optional().describe("Also land work that ended as `no_new_failures`."),
    commitMessage: z
      .string({ error: "commitMessage must be text" })
      .max(16_384, "commitMessage is over the limit of 16,384 characters")
      .regex(/\S/, "commitMessage is blank")
      .optional()
      .describe("Rewords the task's commit."),
    mustBeSigned: z.boolean().optional().describe("Refuse to land a commit that has no signature."),
  })
  .nullish();

export type Merge = z.infer<typeof mergeSchema>;
export type MergeRequest = NonNullable<z.infer<typeof mergeRequestSchema>>;
