import { pullRequestSchema, signRequestSchema } from "@shonin/core/api/commit";
import { emptySchema, idSchema } from "@shonin/core/api/requests";
import { taskSchema } from "@shonin/core/api/task";
import { Refusal } from "@shonin/core/task/commands";
import { withDelivery } from "@shonin/core/task/delivery";
import { presentTask } from "@shonin/core/task/record";
import { findBranchCommits } from "../../branch-commits.ts";
import { importSigned } from "../../git/signing.ts";
import type { Runtime } from "../../runtime.ts";
import { saveSnapshot } from "../../save-snapshot.ts";
import { findDecidable } from "../access/roles.ts";
import type { App } from "../app.ts";

const config = { role: "member" } as const;
const common = { params: idSchema, response: { 200: taskSchema } };

/** What a client does around a done task's commit, on its way to a merge or a pull request. */
export function deliveryRoutes(app: App, runtime: Runtime): void {
  const { db, dispatcher, repositories } = runtime;

  app.post(
    "/v1/tasks/:id/take-in",
    {
      config,
      schema: {
        summary: "Take in, and test, what people have committed to the task's branch",
        body: emptySchema,
        ...common,
      },
    },
    async ({ params, caller }) => {
      const by = caller.name;
      const [task] = withDelivery(await findDecidable(db, caller, params.id, "take_in"), by);
      const takenIn = await findBranchCommits(runtime, task);
      return presentTask(await dispatcher.dispatch(task.id, { type: "take_in", takenIn, by }));
    },
  );

  app.post(
    "/v1/tasks/:id/signature",
    {
      config,
      schema: { summary: "Hand in a signed copy of the task's commit", body: signRequestSchema, ...common },
    },
    async ({ params, body: { tested, objects }, caller }) => {
      const by = caller.name;
      const [task] = withDelivery(await findDecidable(db, caller, params.id, "sign"), by);
      if (task.state !== "done" || task.commit !== tested)
        throw new Refusal(`Task ${task.id} is not done at commit ${tested}. Read it again.`);
      const base = task.base.commit;
      const bytes = objects.map((object) => Buffer.from(object, "base64"));
      const signed = await importSigned(await repositories.mirrorWith(task, tested), { base, tested }, bytes);
      await saveSnapshot(runtime, task, base, signed.commit);
      return presentTask(
        await dispatcher.dispatch(task.id, { type: "sign", signed: { ...signed, tested }, by }),
      );
    },
  );

  app.post(
    "/v1/tasks/:id/pull-request",
    { config, schema: { summary: "Record the task's pull request", body: pullRequestSchema, ...common } },
    async ({ params, body, caller }) => {
      const { id } = await findDecidable(db, caller, params.id, "open_pull_request");
      return presentTask(
        await dispatcher.dispatch(id, { ...body, type: "open_pull_request", by: caller.name }),
      );
    },
  );
}
