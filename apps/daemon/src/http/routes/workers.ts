import { pageOf } from "@shonin/core/api/responses";
import { workerSchema } from "@shonin/core/api/workers";
import { firstLine } from "@shonin/core/text/clean";
import type { Services } from "../../services.ts";
import { leasedTasks } from "../../store/tasks.ts";
import { listWorkers } from "../../store/workers.ts";
import type { App } from "../app.ts";

export function workerRoutes(app: App, { db, timing }: Services): void {
  app.get(
    "/v1/workers",
    {
      schema: {
        summary: "List workers, with the steps that they run",
        response: { 200: pageOf(workerSchema) },
      },
    },
    async () => {
      const [workers, leased] = await Promise.all([listWorkers(db, timing.workerDeadMs), leasedTasks(db)]);
      const items = workers.map(({ id, state, seenAt, facts: { agent: _agent, ...facts } }) => ({
        id,
        state,
        ...facts,
        seenAt: seenAt.toISOString(),
        steps: leased
          .filter(({ machine }) => machine.lease?.worker === id)
          .map((task) => ({ task: task.id, step: task.machine.step, title: firstLine(task.prompt, 120) })),
      }));
      return { items, next: null };
    },
  );
}
