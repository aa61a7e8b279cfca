import type { Task } from "@shonin/core/api/task";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { client } from "./client.ts";

/** The shell's live feed invalidates every query whose key starts with this, at each event of the task. */
export function taskKey(id: string): string[] {
  return ["task", id];
}

export function useTask(id: string, { isFetched = true } = {}): UseQueryResult<Task> {
  return useQuery({ queryKey: taskKey(id), queryFn: () => client.getTask(id), enabled: isFetched });
}
