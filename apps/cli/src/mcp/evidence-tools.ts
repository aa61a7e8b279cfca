import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { connect } from "../daemon/connect.ts";
import { answer, data, maxDataBytes, readOnly } from "./answer.ts";
import { standing, stateOf, whatNext } from "./describe.ts";
import { oneTask } from "./task-tools.ts";

type Read = (task: Task, client: Client) => Promise<string[]>;

const tools: [name: string, description: string, read: Read][] = [
  ["read_plan", "Read the agent's latest plan for a task.", readPlan],
  ["read_diff", `Read a task's latest changes as a patch, up to ${maxDataBytes / 1024} KiB.`, readDiff],
  ["read_receipt", "Read what the server saw of a task, as Markdown for a pull request.", readReceipt],
];

export function addEvidenceTools(server: McpServer): void {
  for (const [name, description, read] of tools) {
    const config = { description, inputSchema: oneTask, annotations: readOnly };
    server.registerTool(name, config, async ({ id }): Promise<CallToolResult> => {
      const { client } = await connect();
      const task = await client.getTask(id);
      if (task.kind === "question")
        throw new Error(`Task ${task.id} is a question. read_task has its answer.`);
      return answer(...standing(task), ...(await read(task, client)), ...whatNext(task));
    });
  }
}

async function readPlan(task: Task): Promise<string[]> {
  if (!task.plan) throw new Error(`Task ${task.id} has no plan. Its state is ${stateOf(task)}.`);
  return [
    data(
      `${task.plan.by ? "The plan as a person edited it" : "The agent's plan"}, revision ${task.plan.revision}`,
      task.plan.text,
    ),
  ];
}

async function readDiff(task: Task, client: Client): Promise<string[]> {
  if (!task.commit) throw new Error(`Task ${task.id} has no snapshot. Its state is ${stateOf(task)}.`);
  const { text, isWhole } = await readStart(await client.diff(task.id, task.commit), maxDataBytes);
  return [
    data(`The patch of commit ${task.commit}`, text),
    ...(isWhole ? [] : [`That is only the start of the patch. \`shonin diff ${task.id}\` prints all of it.`]),
  ];
}

async function readReceipt({ id }: Task, client: Client): Promise<string[]> {
  return [data("The receipt", await client.receiptMarkdown(id))];
}

/** Hangs up once it has enough, since a patch may be of any size. */
async function readStart({ body }: Response, maxBytes: number): Promise<{ text: string; isWhole: boolean }> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body ?? []) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > maxBytes) break;
  }
  const isWhole = bytes.length <= maxBytes;
  return { text: new TextDecoder().decode(bytes.subarray(0, maxBytes), { stream: !isWhole }), isWhole };
}
