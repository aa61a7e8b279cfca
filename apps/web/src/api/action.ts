import { type UseMutationOptions, type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

const reconnected = "shonin:reconnected";

/**
 * A mutation whose error goes when its cause may have: the person edits a field, or the daemon is back.
 * An input that is already on its way is not sent again. `isPending` turns true a render too late to ensure that.
 */
export function useAction<Result, Input = void>(
  options: UseMutationOptions<Result, Error, Input>,
): UseMutationResult<Result, Error, Input> {
  const underway = useRef(new Set<Input | undefined>()).current;
  const action = useMutation<Result, Error, Input>({
    ...options,
    onSettled(result, error, input, ...rest) {
      underway.delete(input);
      return options.onSettled?.(result, error, input, ...rest);
    },
  });
  const { error, reset } = action;
  useEffect(() => {
    if (!error) return;
    const shown = new AbortController();
    for (const type of ["input", reconnected]) addEventListener(type, reset, { signal: shown.signal });
    return () => shown.abort();
  }, [error, reset]);
  const mutate: typeof action.mutate = (...args) => {
    if (underway.has(args[0])) return;
    underway.add(args[0]);
    action.mutate(...args);
  };
  return { ...action, mutate };
}

export function clearActionErrors(): void {
  dispatchEvent(new Event(reconnected));
}
