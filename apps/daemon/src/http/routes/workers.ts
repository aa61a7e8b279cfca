import { pageOf } from "@shonin/core/api/responses";
import { workerSchema } from "@shonin/core/api/workers";
import { isStep } from "@shonin/core/task/jobs";
import { firstLine } from "@shonin/core/text/clean";
import type { Runtime } from "../../runtime.ts";
import { listJobs } from "../../store/jobs.ts";
import { tasksById } from "../../store/tasks.ts";
import { listWorkers } from "../../store/workers.ts";
import type { App } from "../app.ts";

export function workerRoutes(app: App, { db, timing }: Runtime): void {
  app.get(
    "/v1/workers",
    {
      schema: {
        summary: "List workers, with the steps that they run",
        response: { 200: pageOf(workerSchema) },
      },
    },
    async () => {
      const [workers, leased] = await Promise.all([
        listWorkers(db, timing.workerDeadMs),
        listJobs(db, "leased"),
      ]);
      const tasks = await tasksById(
        db,
        leased.map(({ taskId }) => taskId),
      );
      const titleOf = (task: string): string =>
        firstLine(tasks.find(({ id }) => id === task)?.prompt ?? "", 120);
      const items = workers.map(
        ({ id, state, seenAt, facts: { agent: _agent, lacks: _lacks, ...facts } }) => ({
          id,
          state,
          ...facts,
          seenAt: seenAt.toISOString(),
          steps: leased.flatMap(({ taskId: task, kind: step, worker }) =>
            worker === id && isStep(step) ? { task, step, title: titleOf(task) } : [],
          ),
        }),
      );
      return { items, next: null };
    },
  );
}
