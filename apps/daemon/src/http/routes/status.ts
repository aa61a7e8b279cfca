import { statusSchema } from "@shonin/core/api/responses";
import type { Containment } from "@shonin/core/run/containment";
import { inheritedVariables } from "@shonin/core/run/environment";
import { version } from "../../../../../package.json";
import type { Runtime } from "../../runtime.ts";
import { countBusyTasks } from "../../store/load.ts";
import type { App } from "../app.ts";
import { agentOfWorkers } from "./worker-agent.ts";

export function statusRoutes(app: App, runtime: Runtime, containment: Containment | null): void {
  const { db, databaseKind, env, agents } = runtime;

  app.get(
    "/v1/status",
    { schema: { summary: "How this daemon is set up", response: { 200: statusSchema } } },
    async () => ({
      version,
      database: databaseKind,
      queue: env.SHONIN_REDIS_URL ? ("redis" as const) : ("postgres" as const),
      containment,
      busyTasks: await countBusyTasks(db),
      agent: await (containment
        ? agents.open("claude").identify(inheritedVariables(env))
        : agentOfWorkers(runtime)),
    }),
  );
}
