import { healthSchema } from "@shonin/core/api/responses";
import { version } from "../../../../../package.json";
import type { Runtime } from "../../runtime.ts";
import type { App } from "../app.ts";
import { HttpProblem } from "../problems.ts";
import { checkQueue, shared } from "../readiness.ts";

export function healthRoutes(app: App, runtime: Runtime): void {
  const config = { isPublic: true };
  const response = { 200: healthSchema };
  const healthy = { status: "ok", version } as const;
  const findCauses = shared(async () => {
    const [database, queue] = await Promise.all([runtime.probeDatabase(), checkQueue(runtime)]);
    return [database?.message, queue].filter(Boolean).join(" ");
  });

  app.get("/healthz", { config, schema: { summary: "The process answers", response } }, () => healthy);

  app.get(
    "/readyz",
    { config, schema: { summary: "The database takes writes, and the queue answers", response } },
    async () => {
      const causes = await findCauses();
      if (causes) throw new HttpProblem(503, causes);
      return healthy;
    },
  );
}
