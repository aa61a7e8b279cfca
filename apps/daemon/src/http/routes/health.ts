import { healthSchema } from "@shonin/core/api/responses";
import { version } from "../../../../../package.json";
import { probeDatabase } from "../../database/probe.ts";
import { lackOfSpace, type Trouble, unreachable } from "../../database/trouble.ts";
import { rootCause } from "../../logger.ts";
import { isSettledWithin } from "../../queue/deadline.ts";
import type { Services } from "../../services.ts";
import type { App } from "../app.ts";
import { HttpProblem, sendProblem } from "../problems.ts";

const probeMs = 1500;
const slowRequestMs = 4000;

/** Comes before the check of tokens, which is the first thing to wait on a database that hangs. */
export function failFastInOutages(app: App, services: Services): void {
  if (services.databaseKind === "embedded") {
    // Postgres stops altogether if its log cannot grow, so new work is turned away before that.
    app.addHook("preHandler", async ({ method, routeOptions }) => {
      const trouble =
        method === "POST" && routeOptions.url === "/v1/tasks" && (await lackOfSpace(services.home));
      if (trouble) throw new HttpProblem(507, trouble.message);
    });
    return;
  }
  const check = shared(() => checkDatabase(services));
  app.addHook("onRequest", async (request, reply) => {
    const timer = setInterval(async () => {
      if (reply.raw.headersSent) return clearInterval(timer);
      const trouble = await check();
      if (trouble?.kind !== "unreachable" || reply.raw.headersSent) return;
      const doubt = request.method === "GET" ? "" : " This request may yet take effect.";
      services.log.error(
        { method: request.method, route: request.routeOptions.url, status: 503 },
        trouble.message,
      );
      sendProblem(reply, 503, trouble.message + doubt);
    }, slowRequestMs);
    reply.raw.once("close", () => clearInterval(timer));
  });
}

export function healthRoutes(app: App, services: Services): void {
  const config = { isPublic: true };
  const response = { 200: healthSchema };
  const healthy = { status: "ok", version } as const;
  const findCauses = shared(async () => {
    const [database, queue] = await Promise.all([checkDatabase(services), checkQueue(services)]);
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

async function checkDatabase({ db, databaseKind, home }: Services): Promise<Trouble | null> {
  const probing = probeDatabase({ db, kind: databaseKind }, home);
  return (await isSettledWithin(probing, probeMs)) ? probing : unreachable(`silent for ${probeMs} ms`);
}

async function checkQueue({ queues }: Services): Promise<string | null> {
  const pinging = queues.ping().then(
    () => null,
    (error: unknown) => rootCause(error).message,
  );
  if (await isSettledWithin(pinging, probeMs)) return pinging;
  return `Redis does not answer (silent for ${probeMs} ms). Check that it is running.`;
}

/** Those who ask at the same time get one answer, so a flood of checks is not a flood of queries. */
function shared<Answer>(ask: () => Promise<Answer>): () => Promise<Answer> {
  let asking: Promise<Answer> | undefined;
  return () =>
    (asking ??= ask().finally(() => {
      asking = undefined;
    }));
}
