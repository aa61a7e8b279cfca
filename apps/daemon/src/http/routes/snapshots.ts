import { idSchema, snapshotQuerySchema } from "@shonin/core/api/requests";
import { snapshotSchema } from "@shonin/core/api/responses";
import type { TaskRecord } from "@shonin/core/task/record";
import { parentOf } from "../../git/rebase.ts";
import type { Services } from "../../services.ts";
import { Ambiguous, NotFound } from "../../store/errors.ts";
import { listSnapshots, readBundle } from "../../store/snapshots.ts";
import { findTask } from "../../store/tasks.ts";
import type { App } from "../app.ts";
import { content } from "../openapi.ts";

const common = { params: idSchema, querystring: snapshotQuerySchema };
const [patchType, bundleType] = ["text/x-diff", "application/x-git-bundle"];

export function snapshotRoutes(app: App, { db, repositories }: Services): void {
  /** A turn that was cancelled leaves a snapshot that the task never heard of. */
  async function latestSnapshot(task: TaskRecord): Promise<string | null> {
    return task.state === "cancelled" ? ((await listSnapshots(db, task.id)).at(-1) ?? null) : task.commit;
  }

  async function findSnapshot(task: TaskRecord, prefix: string | undefined): Promise<string> {
    const wanted = prefix ?? (await latestSnapshot(task));
    if (wanted === null)
      throw new NotFound(`Task ${task.id} has no snapshot yet. One is taken when the agent has worked.`);
    const all = await listSnapshots(db, task.id);
    const [commit, other] = all.filter((snapshot) => snapshot.startsWith(wanted));
    const known = all.map((snapshot) => snapshot.slice(0, 10)).join(", ") || "none";
    if (!commit) throw new NotFound(`Task ${task.id} has no snapshot "${wanted}". It has: ${known}.`);
    if (other) throw new Ambiguous(`"${wanted}" starts more than one snapshot: ${known}.`);
    return commit;
  }

  app.get(
    "/v1/tasks/:id/snapshot",
    {
      schema: { summary: "The files that a snapshot changes", ...common, response: { 200: snapshotSchema } },
    },
    async ({ params, query }) => {
      const task = await findTask(db, params.id);
      const commit = await findSnapshot(task, query.commit);
      const mirror = await repositories.mirrorWith(task, commit);
      return { commit, files: await mirror.changes(await parentOf(mirror.path, commit), commit) };
    },
  );

  app.get(
    "/v1/tasks/:id/diff",
    {
      schema: {
        summary: "A snapshot as a patch",
        ...common,
        response: { 200: content(patchType, "Empty until the agent has worked.") },
      },
    },
    async ({ params, query }, reply) => {
      const task = await findTask(db, params.id);
      if ((query.commit ?? (await latestSnapshot(task))) === null) return reply.type(patchType).send("");
      const commit = await findSnapshot(task, query.commit);
      const mirror = await repositories.mirrorWith(task, commit);
      return reply.type(patchType).send(mirror.diff(await parentOf(mirror.path, commit), commit));
    },
  );

  app.get(
    "/v1/tasks/:id/bundle",
    {
      schema: {
        summary: "A snapshot as a git bundle",
        ...common,
        response: { 200: content(bundleType, "It needs the task's base commit.") },
      },
    },
    async ({ params, query }, reply) => {
      const task = await findTask(db, params.id);
      return reply
        .type(bundleType)
        .send(await readBundle(db, task.id, await findSnapshot(task, query.commit)));
    },
  );
}
