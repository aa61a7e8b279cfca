import { z } from "zod";

export const attachRequestSchema = z.strictObject({
  host: z.string().max(255).describe("The caller's host name, which must be the daemon's."),
});

export const attachmentSchema = z
  .object({
    folder: z.string().describe("The agent's folder."),
    argv: z.array(z.string()).nullable().describe("Opens the conversation. Null if there is none to open."),
    env: z.record(z.string(), z.string()).describe("With `argv`, this holds the agent's login."),
    editedSettings: z
      .array(z.string())
      .default([])
      .describe("The agent CLI's files that changed in the task. `argv` loads none of them."),
  })
  .meta({ id: "Attachment" });

export type Attachment = z.infer<typeof attachmentSchema>;
