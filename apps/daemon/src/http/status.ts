import { healthSchema, statusSchema } from "@shonin/core/api/responses";
import type { Containment } from "@shonin/core/run/containment";
import { inheritedVariables } from "@shonin/core/run/environment";
import { version } from "../../../../package.json";
import { rootCause } from "../logger.ts";
import type { Services } from "../services.ts";
import { countBusyTasks } from "../store/tasks.ts";
import type { App } from "./app.ts";
import { HttpProblem } from "./problems.ts";

export function statusRoutes(
  app: App,
  { db, databaseKind, env, agent }: Services,
  containment: Containment | null,
): void {
  const config = { isPublic: true };
  const healthy = { status: "ok", version } as const;

  app.get(
    "/healthz",
    { config, schema: { summary: "The process answers", response: { 200: healthSchema } } },
    () => healthy,
  );

  app.get(
    "/readyz",
    { config, schema: { summary: "The database answers", response: { 200: healthSchema } } },
    async () => {
      await countBusyTasks(db).catch((error: unknown) => {
        throw new HttpProblem(503, `The database does not answer: ${rootCause(error).message}`);
      });
      return healthy;
    },
  );

  app.get(
    "/v1/status",
    { schema: { summary: "How this daemon is set up", response: { 200: statusSchema } } },
    async () => ({
      version,
      database: databaseKind,
      queue: env.SHONIN_REDIS_URL ? ("redis" as const) : ("postgres" as const),
      containment,
      busyTasks: await countBusyTasks(db),
      agent: await agent.identify(inheritedVariables(env)),
    }),
  );
}
