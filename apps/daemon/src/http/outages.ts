import { lackOfSpace } from "../database/trouble.ts";
import type { Runtime } from "../runtime.ts";
import type { App } from "./app.ts";
import { HttpProblem, sendProblem } from "./problems.ts";
import { shared } from "./readiness.ts";

const slowRequestMs = 4000;

/** Comes before the check of tokens, which is the first thing to wait on a database that hangs. */
export function failFastInOutages(app: App, runtime: Runtime): void {
  if (runtime.databaseKind === "embedded") {
    // Postgres stops altogether if its log cannot grow, so new work is turned away before that.
    app.addHook("preHandler", async ({ method, routeOptions }) => {
      const trouble =
        method === "POST" && routeOptions.url === "/v1/tasks" && (await lackOfSpace(runtime.home));
      if (trouble) throw new HttpProblem(507, trouble.message);
    });
    return;
  }
  const check = shared(runtime.probeDatabase);
  app.addHook("onRequest", async (request, reply) => {
    const timer = setInterval(async () => {
      if (reply.raw.headersSent) return clearInterval(timer);
      const trouble = await check();
      if (trouble?.kind !== "unreachable" || reply.raw.headersSent) return;
      const doubt = request.method === "GET" ? "" : " This request may yet take effect.";
      runtime.log.error(
        { method: request.method, route: request.routeOptions.url, status: 503 },
        trouble.message,
      );
      sendProblem(reply, 503, trouble.message + doubt);
    }, slowRequestMs);
    reply.raw.once("close", () => clearInterval(timer));
  });
}
