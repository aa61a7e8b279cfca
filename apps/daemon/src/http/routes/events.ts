import { Readable } from "node:stream";
import {
  type EndFrame,
  endFrameSchema,
  lifecycleEventSchema,
  outputEventSchema,
  prunedFrameSchema,
} from "@shonin/core/api/events";
import { allStreamQuerySchema, idSchema, taskStreamQuerySchema } from "@shonin/core/api/requests";
import { isIdle } from "@shonin/core/task/pending";
import { presentTask } from "@shonin/core/task/record";
import { isFinished, isSettled } from "@shonin/core/task/states";
import type { FastifyRequest } from "fastify";
import { z } from "zod";
import type { Db } from "../../database/database.ts";
import type { Runtime } from "../../runtime.ts";
import { lastPosition, readTaskLog } from "../../store/log.ts";
import { findTask } from "../../store/tasks.ts";
import type { App } from "../app.ts";
import { content } from "../openapi.ts";
import { HttpProblem } from "../problems.ts";
import { createFeeds } from "../streams/feeds.ts";
import { streamFeed } from "../streams/stream.ts";

const [streamType, logType] = ["text/event-stream", "application/x-ndjson"];
const taskEvent = z.union([lifecycleEventSchema, outputEventSchema, prunedFrameSchema]);

export function eventRoutes(app: App, { db, notifications, log }: Runtime): void {
  const feeds = createFeeds(db, notifications);

  app.get(
    "/v1/tasks/:id/events",
    {
      sse: "only",
      exposeHeadRoute: false,
      schema: {
        summary: "A task's events: replayed, then live",
        params: idSchema,
        querystring: taskStreamQuerySchema,
        response: {
          200: content(streamType, "The data of each frame.", z.union([taskEvent, endFrameSchema])),
        },
      },
    },
    async (request, reply) => {
      const { id } = await findTask(db, request.params.id);
      const after = resumePoint(request, request.query.after);
      const { until } = request.query;
      await streamFeed(
        reply,
        log,
        feeds.join(id),
        after,
        async (state, position): Promise<EndFrame | null> => {
          const isOver = until === undefined ? isFinished(state) : isSettled(state);
          if (!isOver || (until === "idle" && !(await isIdleAt(db, id, position)))) return null;
          return { type: "end", taskId: id, state };
        },
      );
    },
  );

  app.get(
    "/v1/events",
    {
      sse: "only",
      exposeHeadRoute: false,
      schema: {
        summary: "The lifecycle events of all tasks: replayed, then live",
        description: "Here `seq` counts across tasks, in commit order, and `taskSeq` counts within the task.",
        querystring: allStreamQuerySchema,
        response: { 200: content(streamType, "The data of each frame.", lifecycleEventSchema) },
      },
    },
    async (request, reply) => {
      const { after } = request.query;
      const start = resumePoint(request, after === "now" ? await lastPosition(db) : after);
      await streamFeed(reply, log, feeds.join(null), start, async () => null);
    },
  );

  app.get(
    "/v1/tasks/:id/log",
    {
      schema: {
        summary: "A task's events so far",
        params: idSchema,
        response: { 200: content(logType, "One event on each line.", taskEvent) },
      },
    },
    async ({ params }, reply) => {
      const { id } = await findTask(db, params.id);
      return reply.type(logType).send(Readable.from(logLines(db, id), { objectMode: false }));
    },
  );
}

/** A task that has moved past `position` has more to send first. */
async function isIdleAt(db: Db, id: string, position: number): Promise<boolean> {
  const task = presentTask(await findTask(db, id));
  return task.seq <= position && isIdle(task);
}

function resumePoint({ headers }: FastifyRequest, after = 0): number {
  const header = headers["last-event-id"];
  if (!header) return after;
  if (/^\d{1,15}$/.test(String(header))) return Number(header);
  throw new HttpProblem(400, `Last-Event-ID must be the id of a frame, which is a number; got "${header}".`);
}

async function* logLines(db: Db, taskId: string): AsyncGenerator<string> {
  for (let after = 0, end = Number.POSITIVE_INFINITY; after < end; ) {
    const { events, lastSeq } = await readTaskLog(db, taskId, after);
    end = Math.min(end, lastSeq);
    yield events.map(({ json }) => `${json}\n`).join("");
    after = events.at(-1)?.id ?? end;
  }
}
