import type { Page } from "@shonin/core/api/responses";
import type { Task } from "@shonin/core/api/task";
import { isFinished, taskStates } from "@shonin/core/task/states";
import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { client } from "./client.ts";
import { readPages } from "./pages.ts";

export const taskListsKey = ["tasks"];

/** Every unfinished task of every project, and every done one whose merge was refused. */
export function useOpenTasks(): UseQueryResult<Task[]> {
  const state = taskStates.filter((each) => !isFinished(each)).join();
  return useQuery({
    queryKey: [...taskListsKey, "open"],
    queryFn: async () => {
      const lists = await Promise.all(
        [{ merge: "refused" as const }, { state }].map((filter) =>
          readPages((page) => client.listTasks({ ...page, ...filter })),
        ),
      );
      // A task that moves between the two requests is in both.
      const byId = new Map(lists.flatMap(({ items }) => items).map((task) => [task.id, task]));
      return [...byId.values()].toSorted((a, b) => b.createdAt.localeCompare(a.createdAt));
    },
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
