import { z } from "zod";

export const mergeSchema = z
  .object({
    status: z
      .enum(["pending", "merged", "refused"])
      .describe("It stays pending while a rebased commit is tested, or mended by the agent."),
    target: z.string().describe("The branch."),
    allowSelfChecked: z.boolean(),
    message: z.string(),
    by: z.string(),
    at: z.string(),
  })
  .meta({ id: "Merge" });

export const mergeRequestSchema = z
  .strictObject({
    into: z
      .string()
      .regex(/^[^\s\p{Cc}-][^\s\p{Cc}]{0,254}$/u, "into must be the name of a branch")
      .optional()
      .describe("Default: the branch that the task started from."),
    allowSelfChecked: z.boolean().optional().describe("Also land work that the server ran no tests on."),
  })
  .nullish();

export type Merge = z.infer<typeof mergeSchema>;
export type MergeRequest = NonNullable<z.infer<typeof mergeRequestSchema>>;
