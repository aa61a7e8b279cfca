import { useRef } from "react";
import { useAction } from "../../api/action.ts";

type Request = { send(request: () => Promise<unknown>): void; error: Error | null; isPending: boolean };

/** A second press of one button is dropped. Presses of different ones are sent in turn. */
export function useRequest(onChange: () => Promise<unknown>): Request {
  const isSending = useRef(false);
  const { mutate, error, isPending } = useAction({
    scope: { id: "backlog" },
    mutationFn: (request: () => Promise<unknown>) => request(),
    onSettled: async () => {
      await onChange();
      isSending.current = false;
    },
  });
  function send(request: () => Promise<unknown>): void {
    if (isSending.current) return;
    isSending.current = true;
    mutate(request);
  }
  return { send, error, isPending };
}
