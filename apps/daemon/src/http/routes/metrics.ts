import { stateSchema } from "@shonin/core/api/task";
import { Gauge, Histogram, Registry } from "prom-client";
import type { Runtime } from "../../runtime.ts";
import { measureLoad } from "../../store/load.ts";
import { isAlive, listWorkers } from "../../store/workers.ts";
import type { App } from "../app.ts";
import { content } from "../openapi.ts";

/** Comes before the routes that it measures. Every label has a fixed set of values. */
export function metricRoutes(app: App, { db, timing }: Runtime): void {
  const registry = new Registry();
  const gauge = (name: string, help: string, labelNames: string[] = []): Gauge =>
    new Gauge({ name, help, labelNames, registers: [registry] });
  const tasks = gauge("shonin_tasks", "Tasks in each state.", ["state"]);
  const due = gauge("shonin_steps_due", "Steps that could start, and wait for a worker.");
  const running = gauge("shonin_steps_running", "Steps that a worker holds.");
  const oldest = gauge("shonin_oldest_due_step_seconds", "How long the oldest due step has waited.");
  const workers = gauge("shonin_workers_live", "Workers with a recent heartbeat.");
  const resident = gauge("process_resident_memory_bytes", "Resident memory of this process.");
  const heap = gauge("nodejs_heap_size_used_bytes", "JavaScript heap in use in this process.");
  measureRequests(app, registry, gauge("shonin_streams_open", "Event streams open on this process."));

  const response = { 200: content("text/plain", "Prometheus' text format.") };
  app.get(
    "/metrics",
    { schema: { summary: "Metrics for Prometheus", response } },
    async (_request, reply) => {
      const [load, known] = await Promise.all([measureLoad(db), listWorkers(db, timing.workerDeadMs)]);
      for (const state of stateSchema.options)
        tasks.set({ state }, load.byState.find((row) => row.state === state)?.total ?? 0);
      due.set(load.due);
      running.set(load.running);
      oldest.set(load.oldestDueSeconds);
      workers.set(known.filter(isAlive).length);
      const { rss, heapUsed } = process.memoryUsage();
      resident.set(rss);
      heap.set(heapUsed);
      return reply.type(registry.contentType).send(await registry.metrics());
    },
  );
}

function measureRequests(app: App, registry: Registry, streams: Gauge): void {
  const durations = new Histogram({
    name: "shonin_http_request_duration_seconds",
    help: "Time to answer a request on this process, streams apart.",
    labelNames: ["method", "route", "status"],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10],
    registers: [registry],
  });
  const streamRoutes = new Set<string | undefined>();
  app.addHook("onRoute", ({ sse, url }) => void (sse && streamRoutes.add(url)));

  app.addHook("preHandler", async ({ routeOptions }, { raw }) => {
    // A client that left during authentication has had its "close" already.
    if (!streamRoutes.has(routeOptions.url) || raw.destroyed) return;
    streams.inc();
    raw.once("close", () => streams.dec());
  });
  app.addHook("onResponse", async ({ method, routeOptions: { url } }, { statusCode, elapsedTime }) => {
    if (streamRoutes.has(url) && statusCode === 200) return;
    const labels = url ? { method, route: url } : { method: "other", route: "none" };
    durations.observe({ ...labels, status: `${Math.floor(statusCode / 100)}xx` }, elapsedTime / 1000);
  });
}
