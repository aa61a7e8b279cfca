import { receiptQuerySchema, receiptSchema } from "@shonin/core/api/receipt";
import { idSchema } from "@shonin/core/api/requests";
import { presentTask } from "@shonin/core/task/record";
import { makeReceipt } from "@shonin/core/verification/receipt";
import { receiptMarkdown } from "@shonin/core/verification/receipt-markdown";
import { z } from "zod";
import type { Services } from "../../services.ts";
import { readHistory } from "../../store/log.ts";
import { findProject } from "../../store/projects.ts";
import { findTask } from "../../store/tasks.ts";
import type { App } from "../app.ts";

const answer: object = {
  description: "JSON, or Markdown for a pull request with `?format=markdown`.",
  content: { "application/json": { schema: receiptSchema }, "text/markdown": { schema: z.string() } },
};

export function receiptRoutes(app: App, { db }: Services): void {
  app.get(
    "/v1/tasks/:id/receipt",
    {
      schema: {
        summary: "What the server saw of a task",
        params: idSchema,
        querystring: receiptQuerySchema,
        response: { 200: answer },
      },
    },
    async ({ params, query }, reply) => {
      const task = presentTask(await findTask(db, params.id));
      const { name } = await findProject(db, task.project);
      const receipt = makeReceipt(task, name, await readHistory(db, task.id));
      if (query.format === "json") return receipt;
      return reply.type("text/markdown; charset=utf-8").send(receiptMarkdown(receipt));
    },
  );
}
