import {
  acceptSchema,
  approveSchema,
  emptySchema,
  idSchema,
  replySchema,
  reviseSchema,
} from "@shonin/core/api/requests";
import { type Task, taskSchema } from "@shonin/core/api/task";
import type { Decision } from "@shonin/core/task/commands";
import { presentTask } from "@shonin/core/task/record";
import type { Services } from "../services.ts";
import { findTask } from "../store/tasks.ts";
import type { App } from "./app.ts";

const common = { params: idSchema, response: { 200: taskSchema } };

/** What a person can do to a task. Each answers 409 where the task's state does not allow it. */
export function decisionRoutes(app: App, { db, dispatcher }: Services): void {
  async function decide(prefix: string, decision: Decision): Promise<Task> {
    const { id } = await findTask(db, prefix);
    return presentTask(await dispatcher.dispatch(id, decision));
  }

  app.post(
    "/v1/tasks/:id/approve",
    { schema: { summary: "Approve the plan with this hash", body: approveSchema, ...common } },
    ({ params, body, caller }) => decide(params.id, { ...body, type: "approve", by: caller.name }),
  );

  app.post(
    "/v1/tasks/:id/revise",
    { schema: { summary: "Send the plan back with a note", body: reviseSchema, ...common } },
    ({ params, body, caller }) => decide(params.id, { ...body, type: "revise", by: caller.name }),
  );

  app.post(
    "/v1/tasks/:id/reply",
    {
      schema: {
        summary: "Resume a parked task, or ask for more on a done one",
        body: replySchema,
        ...common,
      },
    },
    ({ params, body, caller }) => decide(params.id, { ...body, type: "reply", by: caller.name }),
  );

  app.post(
    "/v1/tasks/:id/accept",
    { schema: { summary: "Accept this commit despite its findings", body: acceptSchema, ...common } },
    ({ params, body, caller }) => decide(params.id, { ...body, type: "accept", by: caller.name }),
  );

  app.post(
    "/v1/tasks/:id/recheck",
    { schema: { summary: "Have a done task tested again in a new folder", body: emptySchema, ...common } },
    ({ params, caller }) => decide(params.id, { type: "recheck", by: caller.name }),
  );

  app.post(
    "/v1/tasks/:id/cancel",
    { schema: { summary: "Cancel a task that is not done", body: emptySchema, ...common } },
    ({ params, caller }) => decide(params.id, { type: "cancel", by: caller.name }),
  );
}
