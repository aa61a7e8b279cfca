import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { type Attachment, attachmentSchema, attachRequestSchema } from "@shonin/core/api/attach";
import { idSchema } from "@shonin/core/api/requests";
import { canTakeOver } from "@shonin/core/task/landing";
import type { TaskRecord } from "@shonin/core/task/record";
import type { FastifyRequest } from "fastify";
import { loginEnvironment } from "../../accounts/login.ts";
import type { Services } from "../../services.ts";
import { findTask, readEnvironment } from "../../store/tasks.ts";
import { firstOnPath, taskVariables } from "../../task-variables.ts";
import { placesOn, readWorkerId } from "../../worker-disk.ts";
import type { App } from "../app.ts";
import { HttpProblem } from "../problems.ts";

const loopback = /^(localhost|(::ffff:)?127\.[\d.]+|::1|\[::1\])$/;
const relayHeaders = ["forwarded", "x-forwarded-for", "x-forwarded-proto", "x-real-ip", "origin"];

export function attachRoutes(app: App, services: Services): void {
  app.post(
    "/v1/tasks/:id/attach",
    {
      config: { role: "admin" },
      schema: {
        summary: "Take over a parked task, from the daemon's own machine",
        params: idSchema,
        body: attachRequestSchema,
        response: { 200: attachmentSchema },
      },
    },
    async (request) => {
      const task = await findTask(services.db, request.params.id);
      if (request.body.host !== hostname() || !isDirect(request)) {
        throw new HttpProblem(
          403,
          `Taking over hands out the agent's login, so it works only from a terminal on the daemon's own machine, with no proxy between. ${checkoutAdvice(task)}`,
        );
      }
      if (!canTakeOver(task)) {
        throw new HttpProblem(
          409,
          `Only a parked task with an approved plan can be taken over. Task ${task.id} is ${task.state}${task.approval ? "" : ", and has no approved plan"}.`,
        );
      }
      const attachment = await attachmentFor(services, task);
      await services.dispatcher.dispatch(task.id, { type: "take_over", by: request.caller.name });
      return attachment;
    },
  );
}

/** A proxy on this machine connects from loopback too, and so does a page in its browser. */
function isDirect({ socket, hostname: asked, headers }: FastifyRequest): boolean {
  const isRelayed = relayHeaders.some((name) => name in headers);
  return !isRelayed && loopback.test(socket.remoteAddress ?? "") && loopback.test(asked);
}

async function attachmentFor(services: Services, task: TaskRecord): Promise<Attachment> {
  const { worker, conversation } = task.machine;
  const disk = await diskOf(services.home, worker);
  const folder = disk && join(placesOn(disk).tasks, task.id, "agent");
  if (!folder || !existsSync(folder)) {
    const where = worker && !disk ? `is with worker ${worker}, not on the daemon's disk` : "is gone";
    throw new HttpProblem(409, `The folder of task ${task.id} ${where}. ${checkoutAdvice(task)}`);
  }
  const own = await readEnvironment(services.db, task.id);
  const env = firstOnPath(placesOn(disk).tools, taskVariables(task, services.env, own));
  const agent = services.agents.open(task.settings.agent, await loginEnvironment(services, task));
  const resume = conversation?.worker === worker ? await agent.resumeCommand?.(conversation.id, env) : null;
  return { folder, argv: resume?.argv ?? null, env: resume?.env ?? env };
}

/** The daemon's own worker keeps its files in the state folder, and each `shonin worker` in a part of it. */
async function diskOf(home: string, worker: string | null): Promise<string | null> {
  const parts = (await readdir(home)).filter((name) => /^worker-\d+$/.test(name));
  for (const disk of [home, ...parts.map((name) => join(home, name))]) {
    if ((await readWorkerId(disk)) === worker) return disk;
  }
  return null;
}

function checkoutAdvice({ id }: TaskRecord): string {
  return `\`shonin checkout ${id}\` fetches the work into your own repository.`;
}
