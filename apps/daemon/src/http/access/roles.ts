import { whyNotDecide } from "@shonin/core/people/decisions";
import { type Person, type Role, whyNotRole } from "@shonin/core/people/roles";
import type { Decision } from "@shonin/core/task/commands";
import type { TaskRecord } from "@shonin/core/task/record";
import type { FastifyContextConfig } from "fastify";
import type { Db } from "../../database/database.ts";
import { findProject } from "../../store/projects.ts";
import { findTask } from "../../store/tasks.ts";
import { HttpProblem } from "../problems.ts";

/** A route that changes something and forgets to name a role is for admins alone. */
export function roleOfRoute(method: string, { role }: FastifyContextConfig = {}): Role {
  return role ?? (method === "GET" || method === "HEAD" ? "viewer" : "admin");
}

export function requireRole(person: Person, role: Role, action: string): void {
  forbid(whyNotRole(person, role, action));
}

/** Takes the answer of one of core's `whyNot…` rules. */
export function forbid(reason: string | null): void {
  if (reason !== null) throw new HttpProblem(403, reason);
}

/** The task, if this person may make that kind of decision on it. */
export async function findDecidable(
  db: Db,
  person: Person,
  prefix: string,
  type: Decision["type"],
): Promise<TaskRecord> {
  const task = await findTask(db, prefix);
  forbid(whyNotDecide(person, type, task, (await findProject(db, task.project)).settings));
  return task;
}
