import { mergeRequestSchema } from "@shonin/core/api/merge";
import {
  acceptSchema,
  approveSchema,
  emptySchema,
  idSchema,
  replySchema,
  reviseSchema,
} from "@shonin/core/api/requests";
import { type Task, taskSchema } from "@shonin/core/api/task";
import { whyNotDecide } from "@shonin/core/people/decisions";
import type { Person } from "@shonin/core/people/roles";
import { whyNotSet } from "@shonin/core/people/settings";
import type { Decision } from "@shonin/core/task/commands";
import { presentTask } from "@shonin/core/task/record";
import { changeAccount } from "../../accounts/choose.ts";
import type { Services } from "../../services.ts";
import { findProject } from "../../store/projects.ts";
import { findTask } from "../../store/tasks.ts";
import { forbid } from "../access/roles.ts";
import type { App } from "../app.ts";

const members = { role: "member" } as const;
const approvers = { role: "approver" } as const;
const common = { params: idSchema, response: { 200: taskSchema } };

/** What a person can do to a task. Each answers 409 where the task's state does not allow it. */
export function decisionRoutes(app: App, { db, dispatcher }: Services): void {
  async function decide(person: Person, prefix: string, decision: Decision): Promise<Task> {
    const task = await findTask(db, prefix);
    const project = await findProject(db, task.project);
    forbid(whyNotDecide(person, decision.type, task, project.settings));
    if ("settings" in decision) forbid(whyNotSet(person, decision.settings, task.settings));
    const settings =
      "settings" in decision &&
      decision.settings &&
      (await changeAccount(db, decision.settings, task.settings));
    return presentTask(await dispatcher.dispatch(task.id, { ...decision, ...(settings && { settings }) }));
  }

  app.post(
    "/v1/tasks/:id/approve",
    {
      config: approvers,
      schema: { summary: "Approve the plan with this hash", body: approveSchema, ...common },
    },
    ({ params, body, caller }) => decide(caller, params.id, { ...body, type: "approve", by: caller.name }),
  );

  app.post(
    "/v1/tasks/:id/revise",
    { config: members, schema: { summary: "Send the plan back with a note", body: reviseSchema, ...common } },
    ({ params, body, caller }) => decide(caller, params.id, { ...body, type: "revise", by: caller.name }),
  );

  app.post(
    "/v1/tasks/:id/reply",
    {
      config: members,
      schema: {
        summary: "Resume a parked task, or ask for more on a done one",
        body: replySchema,
        ...common,
      },
    },
    ({ params, body, caller }) => decide(caller, params.id, { ...body, type: "reply", by: caller.name }),
  );

  app.post(
    "/v1/tasks/:id/accept",
    {
      config: approvers,
      schema: { summary: "Accept this commit despite its findings", body: acceptSchema, ...common },
    },
    ({ params, body, caller }) => decide(caller, params.id, { ...body, type: "accept", by: caller.name }),
  );

  app.post(
    "/v1/tasks/:id/merge",
    {
      config: approvers,
      schema: { summary: "Land a done task on a branch", body: mergeRequestSchema, ...common },
    },
    ({ params, body, caller }) => decide(caller, params.id, { ...body, type: "merge", by: caller.name }),
  );

  app.post(
    "/v1/tasks/:id/recheck",
    {
      config: members,
      schema: { summary: "Have a done task tested again in a new folder", body: emptySchema, ...common },
    },
    ({ params, caller }) => decide(caller, params.id, { type: "recheck", by: caller.name }),
  );

  app.post(
    "/v1/tasks/:id/cancel",
    { config: members, schema: { summary: "Cancel a task that is not done", body: emptySchema, ...common } },
    ({ params, caller }) => decide(caller, params.id, { type: "cancel", by: caller.name }),
  );
}
