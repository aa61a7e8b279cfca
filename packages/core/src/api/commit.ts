import { z } from "zod";

export const emailSchema = z
  .string({ error: "email must be text" })
  .regex(/^[^\s\p{Cc}<>]{1,254}$/u, "email must be an address with no spaces, < or >");

export const authorSchema = z
  .strictObject({
    name: z
      .string({ error: "name must be text" })
      .regex(/^(?=.*[^\s.,:;"'\\])[^\p{Cc}<>]{1,200}$/u, "name must be one line, with no < or >"),
    email: emailSchema,
  })
  .meta({ id: "Author" });

export const leftOutSchema = z
  .object({
    path: z.string(),
    reason: z.string().describe('Ends the sentence "It was left out because …".'),
    isTooLarge: z.literal(true).optional().describe("Set if the snapshot had no room for it."),
  })
  .meta({ id: "LeftOut" });

export const takenInSchema = z.object({
  branch: z.string(),
  commits: z
    .array(z.object({ commit: z.string(), author: z.string(), subject: z.string() }))
    .describe("The newest 50."),
});

export const signedSchema = z
  .object({
    commit: z.string().describe("It differs from `tested` only in message, committer and signature."),
    tested: z.string(),
    message: z.string().nullable().describe("Set if it was reworded."),
    by: z.string(),
  })
  .meta({ id: "Signed" });

export const signRequestSchema = z.strictObject({
  tested: z.string().max(64).describe("The task's commit."),
  objects: z
    .array(z.base64().max(400_000))
    .min(1)
    .max(500)
    .describe("The new commits as `git cat-file commit` prints them, in base64, with the newest first."),
});

export const pullRequestSchema = z
  .strictObject({
    url: z.url({ protocol: /^https?$/, error: "url must be an http or https URL" }).max(2048),
    branch: z
      .string()
      .max(255)
      .describe("Its head, which stays though a later delivery goes to another name."),
    commit: z.string().max(64).describe("What was pushed: the task's commit, or its signed copy."),
  })
  .meta({ id: "PullRequest" });

export type Signed = z.infer<typeof signedSchema>;
export type SignRequest = z.infer<typeof signRequestSchema>;
export type PullRequest = z.infer<typeof pullRequestSchema>;
export type Author = z.infer<typeof authorSchema>;
export type LeftOut = z.infer<typeof leftOutSchema>;
