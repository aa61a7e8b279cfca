import type { Client } from "@shonin/client/client";
import type { TaskEvent } from "@shonin/core/api/events";
import type { Task } from "@shonin/core/api/task";

/** Follows a task until it waits for a person or is finished, and throws unless that is in `state`. */
export async function settle(client: Client, { id, seq }: Task, state: Task["state"]): Promise<Task> {
  for await (const _frame of client.followTask(id, { until: "settled", after: seq }));
  const task = await client.getTask(id);
  if (task.state !== state)
    throw new Error(`Expected task ${id} to be ${state}; it is ${task.state}. ${task.parked?.message ?? ""}`);
  return task;
}

/** Submits a task, and gives it once its plan awaits approval. */
export async function planned(client: Client, project: string): Promise<Task> {
  return settle(client, await client.createTask({ project, prompt: "Fix the sum" }), "awaiting_approval");
}

export async function approveAndFinish(client: Client, { id, plan }: Task): Promise<Task> {
  return settle(client, await client.approve(id, { planHash: plan?.hash ?? "" }), "done");
}

export async function readLog(client: Client, id: string): Promise<TaskEvent[]> {
  const lines = (await (await client.log(id)).text()).trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}
