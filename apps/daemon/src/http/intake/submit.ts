import type { CreateTask } from "@shonin/core/api/requests";
import type { Caller } from "@shonin/core/api/responses";
import type { Task } from "@shonin/core/api/task";
import type { Created } from "@shonin/core/task/begin";
import type { TaskRecord } from "@shonin/core/task/record";
import type { Db } from "../../database/database.ts";
import type { Runtime } from "../../runtime.ts";
import { findAttachments } from "../../store/attachments.ts";
import { insertTask, type NewTask } from "../../store/commands.ts";
import { findByIdempotencyKey, findTask } from "../../store/tasks.ts";
import { HttpProblem } from "../problems.ts";
import { resolveTask } from "./intake.ts";

export type SubmitOptions = { idempotency?: NewTask["idempotency"]; backlog?: Task["backlog"] };

export async function submit(
  runtime: Runtime,
  request: CreateTask,
  person: Caller,
  options: SubmitOptions,
): Promise<TaskRecord> {
  const { db, dispatcher } = runtime;
  const { idempotency = null, backlog = null } = options;
  const earlier = idempotency && (await findByIdempotencyKey(db, idempotency.key));
  if (earlier) {
    if (earlier.requestHash === idempotency.requestHash) return earlier.task;
    throw new HttpProblem(
      422,
      `That Idempotency-Key made task ${earlier.task.id} from another request. Use a new key.`,
    );
  }

  const { facts, mayInvestigate, environment } = await resolveTask(runtime, request, person);
  const before = request.after === undefined ? null : await findTask(db, request.after);
  if (before && before.project !== facts.project)
    throw new HttpProblem(422, `after must be a task of the same project; ${before.id} belongs to another.`);
  if (before?.kind === "question")
    throw new HttpProblem(422, `after must be a task that makes a commit; ${before.id} is a question.`);

  const { prompt, kind = "change" } = request;
  const created = {
    type: "created",
    kind,
    prompt,
    answerOf: request.answerOf === undefined ? null : await readAnswer(db, request.answerOf),
    attachments: await findAttachments(db, request.attachments),
    mayInvestigate,
    ...facts,
    after: before?.id ?? null,
    backlog,
    by: person.name,
  } as const;
  await runtime.repositories.keepBase(facts.project, facts.base.commit);
  const task = await insertTask(db, { created, environment, idempotency });
  if (!task) return submit(runtime, request, person, options);
  void (before ? dispatcher.advanceChains() : dispatcher.enqueue(task));
  return task;
}

async function readAnswer(db: Db, prefix: string): Promise<Created["answerOf"]> {
  const { id, prompt: question, answer } = await findTask(db, prefix);
  if (answer === null)
    throw new HttpProblem(422, `answerOf must be a question that is answered; ${id} is not.`);
  return { id, question, answer };
}
