import type { AddressInfo } from "node:net";
import { fastifySSE } from "@fastify/sse";
import { maxBodyBytes } from "@shonin/core/api/requests";
import type { Containment } from "@shonin/core/run/containment";
import { hasCode } from "@shonin/host/files/error-code";
import { fastify } from "fastify";
import { validatorCompiler } from "fastify-type-provider-zod";
import type { Runtime } from "../runtime.ts";
import { guardAccess } from "./access/access.ts";
import type { App } from "./app.ts";
import { describeRoutes } from "./openapi.ts";
import { failFastInOutages } from "./outages.ts";
import { pageRoutes } from "./page.ts";
import { answerWithProblems, sendProblem } from "./problems.ts";
import { accountRoutes } from "./routes/accounts.ts";
import { artifactRoutes } from "./routes/artifacts.ts";
import { attachRoutes } from "./routes/attach.ts";
import { attachmentRoutes } from "./routes/attachments.ts";
import { backlogRoutes } from "./routes/backlog.ts";
import { backupRoutes } from "./routes/backup.ts";
import { bundleRoutes } from "./routes/bundles.ts";
import { decisionRoutes } from "./routes/decisions.ts";
import { deliveryRoutes } from "./routes/delivery.ts";
import { eventRoutes } from "./routes/events.ts";
import { healthRoutes } from "./routes/health.ts";
import { metricRoutes } from "./routes/metrics.ts";
import { projectRoutes } from "./routes/projects.ts";
import { receiptRoutes } from "./routes/receipt.ts";
import { sessionRoutes } from "./routes/sessions.ts";
import { snapshotRoutes } from "./routes/snapshots.ts";
import { statsRoutes } from "./routes/stats.ts";
import { statusRoutes } from "./routes/status.ts";
import { taskRoutes } from "./routes/tasks.ts";
import { tokenRoutes } from "./routes/tokens.ts";
import { webhookRoutes } from "./routes/webhooks.ts";
import { workerRoutes } from "./routes/workers.ts";

export type ServerOptions = { port: number | undefined; host: string; containment: Containment | null };

const usualPort = 7466;

export async function startServer(
  runtime: Runtime,
  options: ServerOptions,
): Promise<{ url: string; close(): Promise<void> }> {
  const app = await createApp(runtime, options);
  await listen(app, options);
  return { url: localUrl(app.server.address() as AddressInfo), close: () => app.close() };
}

export async function createApp(runtime: Runtime, options: Omit<ServerOptions, "port">): Promise<App> {
  const app: App = fastify({
    bodyLimit: maxBodyBytes,
    forceCloseConnections: true,
    frameworkErrors: (error, _request, reply) => sendProblem(reply, error.statusCode ?? 400, error.message),
  }).withTypeProvider();
  app.setValidatorCompiler(validatorCompiler);
  // Answers are typed by their schemas at compile time, and are not parsed again on the way out.
  app.setSerializerCompiler(() => (answer) => JSON.stringify(answer));
  // A foreign page can send text/plain without asking first.
  app.removeContentTypeParser("text/plain");
  answerWithProblems(app, runtime.log);
  failFastInOutages(app, runtime);
  guardAccess(app, runtime, options.host);
  await app.register(fastifySSE, { heartbeatInterval: 15_000 });
  await describeRoutes(app);
  metricRoutes(app, runtime);

  for (const routes of [statusRoutes, taskRoutes]) routes(app, runtime, options.containment);
  for (const routes of [
    healthRoutes,
    backupRoutes,
    sessionRoutes,
    tokenRoutes,
    projectRoutes,
    accountRoutes,
    backlogRoutes,
    decisionRoutes,
    deliveryRoutes,
    attachRoutes,
    attachmentRoutes,
    snapshotRoutes,
    bundleRoutes,
    statsRoutes,
    artifactRoutes,
    workerRoutes,
    webhookRoutes,
    receiptRoutes,
    eventRoutes,
  ])
    routes(app, runtime);
  await pageRoutes(app);
  return app;
}

async function listen(app: App, { port, host }: ServerOptions): Promise<void> {
  try {
    await app.listen({ port: port ?? usualPort, host });
  } catch (error) {
    if (!hasCode(error, "EADDRINUSE")) throw error;
    if (port !== undefined)
      throw new Error(`Port ${port} on ${host} is in use. Choose another, or --port 0 for any.`);
    await app.listen({ port: 0, host });
  }
}

function localUrl({ address, family, port }: AddressInfo): string {
  if (address === "0.0.0.0" || address === "::") return `http://127.0.0.1:${port}`;
  return `http://${family === "IPv6" ? `[${address}]` : address}:${port}`;
}
