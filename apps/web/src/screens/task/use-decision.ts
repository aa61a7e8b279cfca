import type { Task } from "@shonin/core/api/task";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRef } from "react";
import { taskKey } from "../../api/task.ts";

type Decision = { decide(request: () => Promise<Task>): void; error: Error | null; isPending: boolean };

/** No button is greyed out while a request is on its way, so a second press is dropped here. */
export function useDecision(id: string): Decision {
  const queries = useQueryClient();
  const isSending = useRef(false);
  const { mutate, error, isPending } = useMutation({
    mutationFn: (request: () => Promise<Task>) => request(),
    // A decision that waited for the network would be sent long after it was made.
    networkMode: "always",
    onSuccess: (task) =>
      queries.setQueryData<Task>(taskKey(id), (known) => (known && known.seq > task.seq ? known : task)),
    onError: () => void queries.invalidateQueries({ queryKey: taskKey(id), exact: true }),
    onSettled: () => {
      isSending.current = false;
    },
  });
  function decide(request: () => Promise<Task>): void {
    if (isSending.current) return;
    isSending.current = true;
    mutate(request);
  }
  return { decide, error, isPending };
}
