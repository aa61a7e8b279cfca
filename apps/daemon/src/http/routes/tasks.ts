import { createHash } from "node:crypto";
import { nameAccount } from "@shonin/core/accounts/wording";
import { createTaskSchema, idSchema, tasksQuerySchema } from "@shonin/core/api/requests";
import { dryRunSchema, pageOf } from "@shonin/core/api/responses";
import { taskSchema } from "@shonin/core/api/task";
import type { Settings } from "@shonin/core/project/settings";
import type { Containment } from "@shonin/core/run/containment";
import { presentTask } from "@shonin/core/task/record";
import { z } from "zod";
import { openAgent } from "../../accounts/agent.ts";
import type { AgentIdentity } from "../../agents/agent.ts";
import { knownLacks } from "../../agents/registry.ts";
import type { Runtime } from "../../runtime.ts";
import { findAccount } from "../../store/accounts.ts";
import { findProject } from "../../store/projects.ts";
import { findTask, listTasks } from "../../store/tasks.ts";
import { readVariables, taskVariables } from "../../task-variables.ts";
import type { App } from "../app.ts";
import { resolveTask } from "../intake/intake.ts";
import { submit } from "../intake/submit.ts";
import { HttpProblem } from "../problems.ts";
import { agentOfWorkers } from "./worker-agent.ts";

const headers = z.object({
  "idempotency-key": z
    .string()
    .min(1)
    .max(255)
    .optional()
    .describe("The same key again gives the same task."),
});

export function taskRoutes(app: App, runtime: Runtime, containment: Containment | null): void {
  const { db, env } = runtime;

  app.post(
    "/v1/tasks",
    {
      config: { role: "member" },
      schema: { summary: "Submit a task", headers, body: createTaskSchema, response: { 201: taskSchema } },
    },
    async ({ body, headers: { "idempotency-key": key }, caller }, reply) => {
      const requestHash = createHash("sha256").update(JSON.stringify(body)).digest("hex");
      const idempotency = key === undefined ? null : { key: `${caller.name} ${key}`, requestHash };
      return reply.code(201).send(presentTask(await submit(runtime, body, caller, { idempotency })));
    },
  );

  app.post(
    "/v1/tasks/dry-run",
    {
      config: { role: "member" },
      schema: {
        summary: "See what a task would run and bill, without making one",
        body: createTaskSchema.partial({ prompt: true }),
        response: { 200: dryRunSchema },
      },
    },
    async ({ body, caller }) => {
      const { facts, environment } = await resolveTask(runtime, body, caller);
      return {
        ...facts,
        containment,
        agent: containment
          ? await (await openAgent(runtime, facts.settings)).identify(
              taskVariables("", env, await readVariables(db, { ...facts, id: "" }, environment)),
              facts.settings,
            )
          : await agentElsewhere(runtime, facts.settings),
      };
    },
  );

  app.get(
    "/v1/tasks",
    {
      schema: {
        summary: "List tasks, newest first",
        querystring: tasksQuerySchema,
        response: { 200: pageOf(taskSchema) },
      },
    },
    async ({ query: { state, project, merge, cursor, limit } }) => {
      if (cursor !== undefined && !/^\d{1,15}$/.test(cursor)) {
        throw new HttpProblem(400, `cursor must be the "next" of an earlier page; got "${cursor}".`);
      }
      const { items, next } = await listTasks(db, {
        states: state,
        merge,
        project: project && (await findProject(db, project)).id,
        before: cursor === undefined ? undefined : Number(cursor),
        limit,
      });
      return { items: items.map(presentTask), next };
    },
  );

  app.get(
    "/v1/tasks/:id",
    { schema: { summary: "Read a task", params: idSchema, response: { 200: taskSchema } } },
    async ({ params }) => presentTask(await findTask(db, params.id)),
  );
}

/** Workers report on their default login only, so a named account is first tried by the task's own step. */
async function agentElsewhere(runtime: Runtime, { agent, account }: Settings): Promise<AgentIdentity> {
  const identity = await agentOfWorkers(runtime);
  if (account === null && identity.name === agent) return identity;
  const login = account
    ? `account ${nameAccount(await findAccount(runtime.db, account))}`
    : "a worker's login";
  return { name: agent, version: null, login, billing: "unknown", lacks: knownLacks[agent], problem: null };
}
