import { createHash } from "node:crypto";
import {
  backlogQuerySchema,
  backlogSchema,
  startBacklogSchema,
  startedSchema,
} from "@shonin/core/api/backlog";
import { idSchema } from "@shonin/core/api/requests";
import { chooseItems } from "@shonin/core/backlog/choose";
import { promptFor } from "@shonin/core/backlog/prompt";
import { presentTask, type TaskRecord } from "@shonin/core/task/record";
import type { Runtime } from "../../runtime.ts";
import { findProject } from "../../store/projects.ts";
import type { App } from "../app.ts";
import { keyOf, type LoadedItem, loadBacklog } from "../intake/load-backlog.ts";
import { type SubmitOptions, submit } from "../intake/submit.ts";
import { HttpProblem } from "../problems.ts";

export function backlogRoutes(app: App, runtime: Runtime): void {
  app.get(
    "/v1/projects/:id/backlog",
    {
      schema: {
        summary: "List the items of a Markdown backlog, as it is committed",
        params: idSchema,
        querystring: backlogQuerySchema,
        response: { 200: backlogSchema },
      },
    },
    async ({ params, query }) => {
      const project = await findProject(runtime.db, params.id);
      const { base, files, items, notices } = await loadBacklog(runtime, project, query);
      const shown = items.map(({ body, tries, task, doneBy, ...item }) => ({
        ...item,
        task: task && presentTask(task),
        doneBy: doneBy && presentTask(doneBy),
      }));
      return { base, files, items: shown, notices };
    },
  );

  app.post(
    "/v1/projects/:id/backlog/tasks",
    {
      config: { role: "member" },
      schema: {
        summary: "Start a backlog's next item, a chosen one, or all as a chain",
        params: idSchema,
        body: startBacklogSchema,
        response: { 201: startedSchema },
      },
    },
    async ({ params, body, caller }, reply) => {
      const { file, line, text, all, ...terms } = body;
      const project = await findProject(runtime.db, params.id);
      const { place, files, items, notices, last } = await loadBacklog(runtime, project, body);
      if (line !== undefined && files[0] !== place)
        throw new HttpProblem(400, `line needs the name of one file; ${place} is a folder.`);
      const choice = chooseItems(items, place, { line, text, all });
      if ("error" in choice) throw new HttpProblem(409, [choice.error, ...notices].join("\n"));

      const tasks: TaskRecord[] = [];
      for (const item of choice.chosen) {
        const after = tasks.at(-1)?.id ?? terms.after ?? (all ? last?.id : undefined);
        const request = { ...terms, project: project.id, prompt: promptFor(item), after };
        tasks.push(await submit(runtime, request, caller, optionsFor(project.id, item)));
      }
      return reply.code(201).send({ tasks: tasks.map(presentTask), notices });
    },
  );
}

/** Two requests that both find an item free make the same key, and so one task. A client's keys all hold a space. */
function optionsFor(project: string, item: LoadedItem): SubmitOptions {
  const { file, text, nth, tries } = item;
  const hash = createHash("sha256").update(keyOf(item)).digest("hex");
  return {
    backlog: { file, text, nth },
    idempotency: { key: `backlog:${project}:${hash}:${tries}`, requestHash: hash },
  };
}
