import { idSchema } from "@shonin/core/api/requests";
import { pageOf } from "@shonin/core/api/responses";
import {
  createWebhookSchema,
  deliverySchema,
  newWebhookSchema,
  type Webhook,
  webhookSchema,
} from "@shonin/core/api/webhooks";
import type { Runtime } from "../../runtime.ts";
import { newId } from "../../store/ids.ts";
import { newMessageId } from "../../store/outbox.ts";
import { findProject } from "../../store/projects.ts";
import {
  deleteWebhook,
  findWebhook,
  insertWebhook,
  listWebhooks,
  recordDelivery,
  type StoredWebhook,
} from "../../store/webhooks.ts";
import { newSecret, sendMessage } from "../../webhooks/send.ts";
import { mostWebhooks } from "../../webhooks/sender.ts";
import type { App } from "../app.ts";
import { HttpProblem } from "../problems.ts";

const config = { role: "admin" } as const;

export function webhookRoutes(app: App, { db, env }: Runtime): void {
  app.post(
    "/v1/webhooks",
    {
      config,
      schema: { summary: "Add a webhook", body: createWebhookSchema, response: { 201: newWebhookSchema } },
    },
    async ({ body }, reply) => {
      if ((await listWebhooks(db)).length >= mostWebhooks)
        throw new HttpProblem(
          409,
          `There are ${mostWebhooks} webhooks, which is the limit. Remove one first.`,
        );
      const webhook = {
        id: newId(),
        url: new URL(body.url).href,
        format: body.format ?? "standard",
        project: body.project === undefined ? null : (await findProject(db, body.project)).id,
        secret: newSecret(),
        createdAt: new Date(),
        lastDelivery: null,
      };
      await insertWebhook(db, webhook);
      return reply.code(201).send({ ...presentWebhook(webhook), secret: webhook.secret });
    },
  );

  app.get(
    "/v1/webhooks",
    { config, schema: { summary: "List webhooks, oldest first", response: { 200: pageOf(webhookSchema) } } },
    async () => ({ items: (await listWebhooks(db)).map(presentWebhook), next: null }),
  );

  app.delete(
    "/v1/webhooks/:id",
    { config, schema: { summary: "Remove a webhook", params: idSchema, response: { 200: webhookSchema } } },
    async ({ params }) => {
      const webhook = await findWebhook(db, params.id);
      await deleteWebhook(db, webhook.id);
      return presentWebhook(webhook);
    },
  );

  app.post(
    "/v1/webhooks/:id/test",
    {
      config,
      schema: { summary: "Send a test message, once", params: idSchema, response: { 200: deliverySchema } },
    },
    async ({ params }) => {
      const webhook = await findWebhook(db, params.id);
      const message = {
        type: "webhook.test",
        timestamp: new Date().toISOString(),
        data: { id: webhook.id },
      } as const;
      const delivery = await sendMessage(webhook, { id: newMessageId(), message }, env.SHONIN_PUBLIC_URL);
      await recordDelivery(db, webhook.id, delivery);
      return delivery;
    },
  );
}

function presentWebhook({ id, url, format, project, createdAt, lastDelivery }: StoredWebhook): Webhook {
  const { origin, pathname, search } = new URL(url);
  const shown = pathname + search === "/" ? origin : `${origin}/(hidden)`;
  return { id, url: shown, format, project, createdAt: createdAt.toISOString(), lastDelivery };
}
