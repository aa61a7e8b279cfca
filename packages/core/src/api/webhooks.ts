import { z } from "zod";

const formatSchema = z.enum(["standard", "slack"], 'format must be "standard" or "slack".');

/** The URL may be a secret, so no message repeats it. */
const urlProblem = "url must be an http or https URL of at most 2048 characters, with no user or password.";

export const createWebhookSchema = z.strictObject({
  url: z.string(urlProblem).max(2048, urlProblem).refine(isEndpoint, urlProblem),
  format: formatSchema.optional(),
  project: z
    .string()
    .regex(/^\P{Cc}{1,200}$/u, "project must be a project's id or name.")
    .optional()
    .describe("An id or a name. Default: every project."),
});

export const deliverySchema = z.object({
  at: z.string(),
  isDelivered: z.boolean(),
  status: z.int().nullable().describe("Null if no answer came."),
  message: z.string(),
  retryAt: z.string().optional().describe("From `Retry-After`. Nothing is sent until then."),
});

export const webhookSchema = z
  .object({
    id: z.string(),
    url: z.string().describe("With its path and query hidden."),
    format: formatSchema,
    project: z.string().nullable(),
    createdAt: z.string(),
    lastDelivery: deliverySchema.nullable(),
  })
  .meta({ id: "Webhook" });

export const newWebhookSchema = webhookSchema.extend({
  secret: z.string().describe("Signs every delivery. No other answer holds it."),
});

export type CreateWebhook = z.infer<typeof createWebhookSchema>;
export type Delivery = z.infer<typeof deliverySchema>;
export type Webhook = z.infer<typeof webhookSchema>;
export type NewWebhook = z.infer<typeof newWebhookSchema>;

function isEndpoint(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password } = new URL(text);
  return /^https?:$/.test(protocol) && username + password === "";
}
