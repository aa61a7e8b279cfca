import { homedir, tmpdir } from "node:os";
import { receiptQuerySchema, receiptSchema } from "@shonin/core/api/receipt";
import { idSchema } from "@shonin/core/api/requests";
import { Refusal } from "@shonin/core/task/commands";
import { presentTask } from "@shonin/core/task/record";
import { makeReceipt } from "@shonin/core/verification/receipt";
import { receiptMarkdown } from "@shonin/core/verification/receipt-markdown";
import { hideLocalPaths } from "@shonin/core/verification/receipt-privacy";
import { z } from "zod";
import type { Runtime } from "../../runtime.ts";
import { readHistory } from "../../store/log.ts";
import { findProject } from "../../store/projects.ts";
import { findTask } from "../../store/tasks.ts";
import type { App } from "../app.ts";

const answer: object = {
  description: "JSON, or Markdown for a pull request with `?format=markdown`.",
  content: { "application/json": { schema: receiptSchema }, "text/markdown": { schema: z.string() } },
};

export function receiptRoutes(app: App, { db, env, home }: Runtime): void {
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
      if (task.kind === "question") throw new Refusal(`Task ${task.id} is a question, so it has no receipt.`);
      const { name, repo } = await findProject(db, task.project);
      const owner = /^\/(home|Users)\/[^/]+/.exec(repo)?.[0];
      const folders = [home, env.HOME, homedir(), tmpdir(), repo, owner].filter((path): path is string =>
        /^\/./.test(path ?? ""),
      );
      const receipt = makeReceipt(task, name, await readHistory(db, task.id), folders);
      if (query.format === "json") return receipt;
      return reply
        .type("text/markdown; charset=utf-8")
        .send(hideLocalPaths(receiptMarkdown(receipt), folders));
    },
  );
}
