import { idSchema } from "@shonin/core/api/requests";
import type { Runtime } from "../../runtime.ts";
import { NotFound } from "../../store/errors.ts";
import { readHistoryBundle } from "../../store/history.ts";
import { findTask } from "../../store/tasks.ts";
import type { App } from "../app.ts";
import { content } from "../openapi.ts";

const type = "application/x-git-bundle";

export function historyRoutes(app: App, { db, repositories }: Runtime): void {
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
    async ({ params: { id, commit } }, reply) => {
      const task = await findTask(db, id);
      await repositories.keepBases(task.id);
      const bundle =
        (await repositories.wholeBundle(task.project, commit)) ??
        (await readHistoryBundle(db, task.project, commit));
      if (!bundle) throw new NotFound(`The database has no copy of commit ${commit}. Give its full id.`);
      return reply.type(type).send(bundle);
    },
  );
}
