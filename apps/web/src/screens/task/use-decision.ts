import type { Task } from "@shonin/core/api/task";
import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { useAction } from "../../api/action.ts";
import { taskKey, useTask } from "../../api/task.ts";

type Decision = { decide(request: () => Promise<Task>): void; error: Error | null; isPending: boolean };

/** A disabled button would lose the focus, so a second press is dropped here. */
export function useDecision(id: string): Decision {
  const queries = useQueryClient();
  const isSending = useRef(false);
  const { mutate, error, isPending, reset } = useAction({
    mutationFn: (request: () => Promise<Task>) => request(),
    onSuccess: (task) =>
      queries.setQueryData<Task>(taskKey(id), (known) => (known && known.seq > task.seq ? known : task)),
    onError: () => void queries.invalidateQueries({ queryKey: taskKey(id), exact: true }),
    onSettled: () => {
      isSending.current = false;
    },
  });

  // A refusal was about the task as it stood then.
  const { state, merge, recheck } = useTask(id, { isFetched: false }).data ?? {};
  const standing = [state, merge?.status, recheck?.status].join();
  useEffect(() => {
    if (standing && !isSending.current) reset();
  }, [standing, reset]);

  function decide(request: () => Promise<Task>): void {
    if (isSending.current) return;
    isSending.current = true;
    mutate(request);
  }
  return { decide, error, isPending };
}
