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
import { readSettingsFile } from "../../agents/settings-file.ts";
import { readApprovedFiles } from "../../approved-files.ts";
import type { Runtime } from "../../runtime.ts";
import { findTask } from "../../store/tasks.ts";
import { firstOnPath, readVariables, taskVariables } from "../../task-variables.ts";
import { placesOn, readWorkerId } from "../../worker-disk.ts";
import { holdsLatestWork } from "../../workspace/lineage.ts";
import { flattenOverlays } from "../../workspace/private-copy.ts";
import type { App } from "../app.ts";
import { HttpProblem } from "../problems.ts";

const loopback = /^(localhost|(::ffff:)?127\.[\d.]+|::1|\[::1\])$/;
const relayHeaders = ["forwarded", "x-forwarded-for", "x-forwarded-proto", "x-real-ip", "origin"];

export function attachRoutes(app: App, runtime: Runtime): void {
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
      const task = await findTask(runtime.db, request.params.id);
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
      const attachment = await attachmentFor(runtime, task);
      await runtime.dispatcher.dispatch(task.id, { type: "take_over", by: request.caller.name });
      await flattenOverlays(attachment.folder);
      return attachment;
    },
  );
}

/** A proxy on this machine connects from loopback too, and so does a page in its browser. */
function isDirect({ socket, hostname: asked, headers }: FastifyRequest): boolean {
  const isRelayed = relayHeaders.some((name) => name in headers);
  return !isRelayed && loopback.test(socket.remoteAddress ?? "") && loopback.test(asked);
}

async function attachmentFor(runtime: Runtime, task: TaskRecord): Promise<Attachment> {
  const { worker, conversation } = task.machine;
  const disk = await diskOf(runtime.home, worker);
  const folder = disk && join(placesOn(disk).tasks, task.id, "agent");
  if (!folder || !existsSync(folder)) {
    const where = worker && !disk ? `is with worker ${worker}, not on the daemon's disk` : "is gone";
    throw new HttpProblem(409, `The folder of task ${task.id} ${where}. ${checkoutAdvice(task)}`);
  }
  if (!(await holdsLatestWork(folder, task))) {
    const cause = `The folder of task ${task.id} is behind its latest snapshot until the agent's next turn.`;
    throw new HttpProblem(409, `${cause} ${checkoutAdvice(task)}`);
  }
  const given = await readVariables(runtime.db, task);
  const env = firstOnPath(placesOn(disk).tools, taskVariables(task.id, runtime.env, given));
  const agent = runtime.agents.open(task.settings.agent, await loginEnvironment(runtime, task));
  const editedSettings = await findEdited(runtime, task, folder, agent.settingsFiles ?? []);
  const place = { folder, hasEditedSettings: editedSettings.length > 0 };
  const resume =
    conversation?.worker === worker ? await agent.resumeCommand?.(conversation.id, env, place) : null;
  return { folder, argv: resume?.argv ?? null, env: resume?.env ?? env, editedSettings };
}

/** A hook that the agent wrote would run as the person, outside the guard and any isolation. */
async function findEdited(
  runtime: Runtime,
  task: TaskRecord,
  folder: string,
  paths: string[],
): Promise<string[]> {
  const present = await Promise.all(paths.map((path) => readSettingsFile(join(folder, path))));
  if (present.every((text) => text === null)) return [];
  const approved = await readApprovedFiles(await runtime.repositories.mirrorWith(task, null), task, paths);
  return paths.filter((path, index) => present[index] !== null && present[index] !== approved[path]);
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
