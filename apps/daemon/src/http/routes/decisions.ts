import { setTimeout as sleep } from "node:timers/promises";
import type { LineComment } from "@shonin/core/api/collaboration";
import { mergeRequestSchema } from "@shonin/core/api/merge";
import {
  acceptSchema,
  approveSchema,
  editPlanSchema,
  emptySchema,
  idSchema,
  messageRequestSchema,
  type Reply,
  replySchema,
  reviseSchema,
  rewindSchema,
} from "@shonin/core/api/requests";
import { type Task, taskSchema } from "@shonin/core/api/task";
import type { Person } from "@shonin/core/people/roles";
import { whyNotSet } from "@shonin/core/people/settings";
import type { Decision } from "@shonin/core/task/commands";
import { presentTask, type TaskRecord } from "@shonin/core/task/record";
import { wellFormed } from "@shonin/core/text/clean";
import { changeAccount, requireAccount } from "../../accounts/choose.ts";
import { findBranchCommits } from "../../branch-commits.ts";
import { BehindRemoteError } from "../../git/fork.ts";
import { readLines } from "../../line-comments.ts";
import { hashNextPlan } from "../../plan-hash.ts";
import type { Runtime } from "../../runtime.ts";
import { findAttachments } from "../../store/attachments.ts";
import { findTask } from "../../store/tasks.ts";
import { findSnapshot } from "../../task-snapshots.ts";
import { findDecidable, forbid } from "../access/roles.ts";
import type { App } from "../app.ts";
import { HttpProblem } from "../problems.ts";

const members = { role: "member" } as const;
const approvers = { role: "approver" } as const;
const pausePatienceMs = 10_000;
const common = { params: idSchema, response: { 200: taskSchema } };

/** What a person can do to a task. Each answers 409 where the task's state does not allow it. */
export function decisionRoutes(app: App, runtime: Runtime): void {
  const { db, dispatcher } = runtime;

  /** `complete` looks up what the decision needs, once the person is known to be allowed. */
  async function decide(
    person: Person,
    prefix: string,
    decision: Decision,
    complete?: (task: TaskRecord) => Promise<object>,
  ): Promise<Task> {
    const task = await findDecidable(db, person, prefix, decision.type);
    if ("settings" in decision) forbid(whyNotSet(person, decision.settings, task.settings));
    if (decision.type === "reply" || decision.type === "rewind")
      await requireAccount(db, task, "settings" in decision ? decision.settings : undefined);
    const settings =
      "settings" in decision &&
      decision.settings &&
      (await changeAccount(db, decision.settings, task.settings));
    const whole = { ...decision, ...(settings && { settings }), ...(await complete?.(task)) };
    return presentTask(await dispatcher.dispatch(task.id, whole));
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
    ({ params, body: { attachments, ...body }, caller }) =>
      decide(caller, params.id, { ...body, type: "revise", by: caller.name }, async () => ({
        files: await findAttachments(db, attachments),
      })),
  );

  app.post(
    "/v1/tasks/:id/plan",
    {
      config: members,
      schema: { summary: "Make this text the plan's next revision", body: editPlanSchema, ...common },
    },
    ({ params, body, caller }) =>
      decide(caller, params.id, { ...body, type: "edit_plan", hash: "", by: caller.name }, async (task) => ({
        hash: hashNextPlan(task, wellFormed(body.text)),
      })),
  );

  app.post(
    "/v1/tasks/:id/messages",
    {
      config: members,
      schema: { summary: "Say something to the agent while it works", body: messageRequestSchema, ...common },
    },
    ({ params, body, caller }) => decide(caller, params.id, { ...body, type: "say", by: caller.name }),
  );

  app.post(
    "/v1/tasks/:id/pause",
    {
      config: members,
      schema: { summary: "Stop the step, and keep its work", body: emptySchema, ...common },
    },
    async ({ params, caller }) => {
      let task = await decide(caller, params.id, { type: "pause", by: caller.name });
      // The worker parks it, once the files and the cost are stored.
      for (const deadline = Date.now() + pausePatienceMs; task.isPausing && Date.now() < deadline; ) {
        await sleep(50);
        task = presentTask(await findTask(db, task.id));
      }
      return task;
    },
  );

  app.post(
    "/v1/tasks/:id/rewind",
    { config: members, schema: { summary: "Go on from an earlier snapshot", body: rewindSchema, ...common } },
    ({ params, body, caller }) => decide(caller, params.id, { ...body, type: "rewind", by: caller.name }),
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
    ({ params, body, caller }) => {
      const { text, parkId, settings } = body;
      return decide(
        caller,
        params.id,
        { type: "reply", text, parkId, settings, by: caller.name },
        async (task) => ({
          comments: await withCode(runtime, task, body),
          files: await findAttachments(db, body.attachments),
          takenIn: await findBranchCommits(runtime, task).catch((error: unknown) => {
            if (error instanceof BehindRemoteError) throw error;
            // Whatever else cannot be taken in now is met again by the merge.
            return null;
          }),
        }),
      );
    },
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

async function withCode(
  runtime: Runtime,
  task: TaskRecord,
  { comments = [], commit: prefix }: Reply,
): Promise<LineComment[]> {
  if (comments.length === 0) return [];
  const commit = await findSnapshot(runtime.db, task, prefix);
  const lineOf = await readLines(
    runtime,
    task,
    commit,
    comments.map(({ path }) => path),
  );
  return comments.map(({ path, line, side = "new", text }) => {
    const found = lineOf(path, line, side);
    if ("error" in found) throw new HttpProblem(422, found.error);
    return { commit, path, line, side, code: found.code, text };
  });
}
