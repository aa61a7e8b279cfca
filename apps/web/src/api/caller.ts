import type { Caller } from "@shonin/core/api/responses";
import type { Task } from "@shonin/core/api/task";
import { waitsFor } from "@shonin/core/people/attention";
import { hasRole, type Role } from "@shonin/core/people/roles";
import { useQuery } from "@tanstack/react-query";
import { client } from "./client.ts";
import { useProjects } from "./projects.ts";
import { sessionKey } from "./queries.ts";

/** Null only while the page returns to sign-in. */
export function useCaller(): Caller | null {
  return useQuery({ queryKey: sessionKey, queryFn: client.whoAmI, enabled: false }).data ?? null;
}

export function useRole(role: Role): boolean {
  const caller = useCaller();
  return caller !== null && hasRole(caller, role);
}

export function useWaitsForCaller(): (task: Task) => boolean {
  const caller = useCaller();
  const projects = useProjects().data;
  return (task) =>
    caller !== null &&
    waitsFor(caller, task, projects?.find(({ id }) => id === task.project)?.settings ?? {});
}
