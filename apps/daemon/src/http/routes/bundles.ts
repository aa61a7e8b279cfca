import { idSchema, snapshotQuerySchema } from "@shonin/core/api/requests";
import { hasRole, type Person } from "@shonin/core/people/roles";
import type { TaskRecord } from "@shonin/core/task/record";
import type { Runtime } from "../../runtime.ts";
import { NotFound } from "../../store/errors.ts";
import { readHistoryBundle } from "../../store/history.ts";
import { findOwner } from "../../store/snapshots.ts";
import { findTask } from "../../store/tasks.ts";
import { readSecrets } from "../../task-secrets.ts";
import { addsSecret, findSnapshot } from "../../task-snapshots.ts";
import { requireRole } from "../access/roles.ts";
import type { App } from "../app.ts";
import { content } from "../openapi.ts";

const type = "application/x-git-bundle";

export function bundleRoutes(app: App, runtime: Runtime): void {
  const { db, repositories } = runtime;

  /** A bundle cannot be masked. An approver chooses the commands that run with the secrets anyway. */
  async function guardSecrets(caller: Person, task: TaskRecord, commit: string): Promise<void> {
    if (hasRole(caller, "approver")) return;
    const { redactor } = await readSecrets(runtime, task);
    if (await addsSecret(runtime, task, commit, redactor))
      requireRole(caller, "approver", "Fetching a snapshot that holds a secret");
  }

  app.get(
    "/v1/tasks/:id/bundle",
    {
      schema: {
        summary: "A snapshot as a git bundle",
        params: idSchema,
        querystring: snapshotQuerySchema,
        response: { 200: content(type, "It needs the task's base commit.") },
      },
    },
    async ({ params, query, caller }, reply) => {
      const task = await findTask(db, params.id);
      const commit = await findSnapshot(db, task, query.commit);
      await guardSecrets(caller, task, commit);
      return reply.type(type).send(await repositories.wholeBundle(task.project, commit));
    },
  );

  app.get(
    "/v1/tasks/:id/history/:commit",
    {
      // It holds the repository's own files, which a viewer sees only as diffs.
      config: { role: "member" },
      schema: {
        summary: "A commit that the task builds on, as a git bundle",
        params: idSchema.extend({ commit: idSchema.shape.id }),
        response: { 200: content(type, "Its prerequisites may have to be asked for in turn.") },
      },
    },
    async ({ params: { id, commit }, caller }, reply) => {
      const task = await findTask(db, id);
      const owner = await findOwner(db, task.project, commit);
      if (owner) await guardSecrets(caller, await findTask(db, owner), commit);
      await repositories.keepBases(task.id);
      const bundle = owner
        ? await repositories.wholeBundle(task.project, commit)
        : await readHistoryBundle(db, task.project, commit);
      if (!bundle) throw new NotFound(`The database has no copy of commit ${commit}. Give its full id.`);
      return reply.type(type).send(bundle);
    },
  );
}
