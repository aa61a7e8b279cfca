import { statsQuerySchema, statsSchema } from "@shonin/core/api/stats";
import { addDays, countDays, longestPeriodDays, summarise } from "@shonin/core/stats/periods";
import type { Runtime } from "../../runtime.ts";
import { findProject } from "../../store/projects.ts";
import { countEvents, readDays } from "../../store/stats.ts";
import type { App } from "../app.ts";
import { HttpProblem } from "../problems.ts";

/** Housekeeping counts the rest. */
const countForMs = 100;

export function statsRoutes(app: App, { db }: Runtime): void {
  app.get(
    "/v1/stats",
    {
      schema: {
        summary: "What came of the tasks of a period",
        querystring: statsQuerySchema,
        response: { 200: statsSchema },
      },
    },
    async ({ query }) => {
      const { to = new Date().toISOString().slice(0, 10), from = addDays(to, -29) } = query;
      if (from > to) throw new HttpProblem(400, `from must not be after to; got ${from} and ${to}.`);
      if (countDays(from, to) > longestPeriodDays)
        throw new HttpProblem(400, `A period may be ten years at most; got ${from} to ${to}.`);
      const project = query.project ? (await findProject(db, query.project)).id : null;
      const deadline = performance.now() + countForMs;
      const isComplete = await countEvents(db, () => performance.now() > deadline);
      return { project, from, to, isComplete, ...summarise(await readDays(db, project, from, to), from, to) };
    },
  );
}
