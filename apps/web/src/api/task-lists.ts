import type { Page } from "@shonin/core/api/responses";
import type { Task } from "@shonin/core/api/task";
import { isFinished, taskStates } from "@shonin/core/task/states";
import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { client } from "./client.ts";
import { readPages } from "./pages.ts";

export const taskListsKey = ["tasks"];

/** Every unfinished task of every project. */
export function useOpenTasks(): UseQueryResult<Task[]> {
  const state = taskStates.filter((each) => !isFinished(each)).join();
  return useQuery({
    queryKey: [...taskListsKey, "open"],
    queryFn: async () => (await readPages((page) => client.listTasks({ ...page, state }))).items,
  });
}

/** Keyed by `count`, where an infinite query would let a refetch and a request for more cancel each other. */
export function useFinishedTasks(project: string | undefined, count: number): UseQueryResult<Page<Task>> {
  const state = taskStates.filter(isFinished).join();
  return useQuery({
    queryKey: [...taskListsKey, "finished", project, count],
    queryFn: () => readPages((page) => client.listTasks({ ...page, state, project }), count),
    placeholderData: keepPreviousData,
  });
}
