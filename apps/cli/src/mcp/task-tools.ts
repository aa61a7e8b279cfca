import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { isHeldUpBy, jobOf } from "@shonin/core/task/pending";
import { isSettled, type SideJob } from "@shonin/core/task/states";
import { stripColours } from "@shonin/core/text/clean";
import { z } from "zod";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { answer, data, readOnly } from "./answer.ts";
import { describeTask } from "./describe.ts";

export const oneTask = z.strictObject({ id: z.string().min(1).describe(idHelp) });

const tailCharacters = 2000;

// The SDK's clients give up on a call after 60 seconds.
const waitQuery = oneTask.extend({
  seconds: z.int().min(1).max(50).default(45).describe("The longest to wait."),
});

export function addTaskTools(server: McpServer): void {
  server.registerTool(
    "read_task",
    {
      description: "Read a task's state, verdict and cost, and what the person can do next.",
      inputSchema: oneTask,
      annotations: readOnly,
    },
    async ({ id }) => answer(...describeTask(await (await connect()).client.getTask(id))),
  );
  server.registerTool(
    "wait_for_task",
    {
      description:
        "Wait until a task needs a person, is done or is cancelled, then read it. If time runs out first, the answer says so; call again.",
      inputSchema: waitQuery,
      annotations: readOnly,
    },
    ({ id, seconds }, { signal }) => wait(id, seconds, signal),
  );
}

async function wait(id: string, seconds: number, cancelled: AbortSignal): Promise<CallToolResult> {
  const { client } = await connect();
  const task = await client.getTask(id);
  if (isSettled(task.state)) return answer(...describeTask(task));

  // On Node 20, a timeout that only `AbortSignal.any` refers to can be collected before it fires.
  const waiting = new AbortController();
  const stop = (): void => waiting.abort();
  const timer = setTimeout(stop, seconds * 1000);
  cancelled.addEventListener("abort", stop);
  const tails = new Map<SideJob, string>();
  try {
    const frames = client.followTask(task.id, { after: task.seq, until: "settled", signal: waiting.signal });
    for await (const frame of frames) {
      if (frame.type !== "command_started" && frame.type !== "command_output") continue;
      const job = jobOf(frame);
      const text = frame.type === "command_started" ? `$ ${frame.command}\n` : frame.text;
      if (job) tails.set(job, ((tails.get(job) ?? "") + text).slice(-tailCharacters));
    }
  } finally {
    clearTimeout(timer);
  }
  const latest = await client.getTask(task.id);
  const printed = [...tails]
    .filter(([job]) => isHeldUpBy(latest, job))
    .map(([job, tail]) =>
      data(`The latest output of the ${job} job, which is no test of the work`, stripColours(tail)),
    );
  return answer(...describeTask(latest), ...printed);
}
