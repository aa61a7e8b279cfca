import type { Client } from "@shonin/client/client";
import type { Project } from "@shonin/core/api/responses";
import type { Task } from "@shonin/core/api/task";
import { waitsFor } from "@shonin/core/people/attention";
import { whyNotDecide } from "@shonin/core/people/decisions";
import { hasRole, type Person, type Role } from "@shonin/core/people/roles";
import type { ProjectSettings } from "@shonin/core/project/settings";
import { needsAttention } from "@shonin/core/task/advice";
import type { Decision } from "@shonin/core/task/commands";
import { allProjects } from "./repository/project.ts";

// It only chooses the hints; the server decides. Null under the local daemon's own token, which is an admin's.
let caller: Person | null = null;
let projects: Project[] = [];

/** A failure is left for the command's own request to report. */
export async function learnCaller(client: Client): Promise<void> {
  [caller, projects] = await Promise.all([
    client.whoAmI().catch(() => null),
    allProjects(client).catch(() => []),
  ]);
}

export function callerIs(role: Role): boolean {
  return caller === null || hasRole(caller, role);
}

export function mayDecide(type: Decision["type"], task: Task): boolean {
  return caller === null || whyNotDecide(caller, type, task, rulesFor(task)) === null;
}

/** Whether the task waits for something that this person can give. */
export function needsCaller(task: Task): boolean {
  return caller === null ? needsAttention(task) : waitsFor(caller, task, rulesFor(task));
}

/** Who can answer a task that waits. */
export function nameDecider({ parked }: Task): string {
  if (callerIs("approver")) return "another approver";
  return !parked || parked.reason === "budget" ? "an approver" : "its submitter or an approver";
}

function rulesFor({ project }: Task): ProjectSettings {
  return projects.find(({ id }) => id === project)?.settings ?? {};
}
