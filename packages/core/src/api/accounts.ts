import { z } from "zod";
import { accountAgents } from "../accounts/agents.ts";
import { defaultLabel } from "../accounts/key.ts";
import { choice, count, environment } from "../project/fields.ts";

const labelWording = 'label must be one line of 1 to 60 characters, such as "work"';
const folderWording = "folder must be an absolute path on the machine that runs the agent";

const changeable = {
  label: z
    .string(labelWording)
    .trim()
    .regex(/^\P{Cc}{1,60}$/u, labelWording)
    .refine((label) => label !== defaultLabel, `label "${defaultLabel}" means the daemon's own login`),
  folder: z
    .string(folderWording)
    .regex(/^\/\P{Cc}{0,1000}$/u, folderWording)
    .nullable()
    .describe("The agent CLI's configuration folder."),
  variables: environment("variables").describe("For the agent alone. No answer holds their values."),
  concurrency: count("concurrency")
    .refine((steps) => steps <= 1000, "concurrency must be at most 1000")
    .describe("Its agent steps at once, over all workers. 2 by default."),
};

export const createAccountSchema = z
  .strictObject({ ...changeable, agent: choice("agent", accountAgents) })
  .partial({ folder: true, variables: true, concurrency: true, agent: true });

export const updateAccountSchema = z
  .strictObject({ ...changeable, unset: z.array(z.string()).describe("Variables to remove.") })
  .partial();

const rateWindowSchema = z.object({
  name: z.string().describe("The agent CLI's own, such as `five_hour`."),
  status: z.string().nullable(),
  used: z.number().nullable().describe("From 0 to 1."),
  resetsAt: z.string().nullable(),
  seenAt: z.string().describe("When the agent CLI last reported it. It may have changed since."),
});

export const accountSchema = z
  .object({
    id: z.string().nullable().describe("Null for an agent's default account."),
    label: z.string().describe("Need not be unique."),
    agent: z.string(),
    folder: z.string().nullable(),
    variables: z.array(z.string()).describe("Their names."),
    keyEnding: z.string().nullable().describe("The last four characters of its key or token."),
    createdAt: z.string().nullable(),
    createdBy: z.string().nullable(),
    concurrency: z.int().nullable().describe("Null where only the workers bound it."),
    running: z.int().describe("Its agent steps that are running."),
    limitedUntil: z.string().nullable().describe("Set while its tasks wait for a usage limit to reset."),
    windows: z.array(rateWindowSchema),
  })
  .meta({ id: "Account" });

export const profileSchema = z
  .object({ agent: z.enum(accountAgents), folder: z.string(), label: z.string().describe("A suggestion.") })
  .meta({ id: "Profile" });

const spentSchema = z.object({
  tasks: z.int().describe("Those that have started an agent."),
  unreportedTasks: z.int().describe("Those for which the agent reported no cost."),
  costUsd: z.number().nullable().describe("Reported outside a subscription. Null if nothing was."),
  equivalentUsd: z.number().nullable().describe("Reported under a subscription, and not billed."),
});

const part = z.object({ id: z.string().nullable(), name: z.string() });

export const spendSchema = z
  .object({
    byAccount: z.array(spentSchema.extend({ account: part })),
    byProject: z.array(
      spentSchema.extend({ project: part, accounts: z.array(spentSchema.extend({ account: part })) }),
    ),
  })
  .meta({ id: "Spend" });

export type Account = z.infer<typeof accountSchema>;
export type CreateAccount = z.infer<typeof createAccountSchema>;
export type UpdateAccount = z.infer<typeof updateAccountSchema>;
export type Profile = z.infer<typeof profileSchema>;
export type RateWindow = z.infer<typeof rateWindowSchema>;
export type Spent = z.infer<typeof spentSchema>;
export type Spend = z.infer<typeof spendSchema>;
