import type { CreateTask } from "@shonin/core/api/requests";
import type { Task } from "@shonin/core/api/task";
import type { Person } from "@shonin/core/people/roles";
import type { TaskRecord } from "@shonin/core/task/record";
import type { Services } from "../../services.ts";
import { insertTask, type NewTask } from "../../store/commands.ts";
import { findByIdempotencyKey, findTask } from "../../store/tasks.ts";
import { HttpProblem } from "../problems.ts";
import { resolveTask } from "./intake.ts";

export type SubmitOptions = { idempotency?: NewTask["idempotency"]; backlog?: Task["backlog"] };

export async function submit(
  services: Services,
  request: CreateTask,
  person: Person,
  options: SubmitOptions,
): Promise<TaskRecord> {
  const { db, dispatcher } = services;
  const { idempotency = null, backlog = null } = options;
  const earlier = idempotency && (await findByIdempotencyKey(db, idempotency.key));
  if (earlier) {
    if (earlier.requestHash === idempotency.requestHash) return earlier.task;
    throw new HttpProblem(
      422,
      `That Idempotency-Key made task ${earlier.task.id} from another request. Use a new key.`,
    );
  }

  const { facts, environment } = await resolveTask(services, request, person);
  const before = request.after === undefined ? null : await findTask(db, request.after);
  if (before && before.project !== facts.project)
    throw new HttpProblem(422, `after must be a task of the same project; ${before.id} belongs to another.`);

  const { prompt } = request;
  const created = {
    type: "created",
    prompt,
    ...facts,
    after: before?.id ?? null,
    backlog,
    by: person.name,
  } as const;
  const task = await insertTask(db, { created, environment, idempotency });
  if (!task) return submit(services, request, person, options);
  void (before ? dispatcher.advanceChains() : dispatcher.enqueue(task));
  return task;
}
