import { useCallback, useMemo, useSyncExternalStore } from "react";
import { onNewOwner } from "../../../shell/owner.ts";
import { recall, remember } from "../../../shell/storage.ts";

export type Update<Value> = (change: (value: Value) => Value) => void;

const listeners = new Set<() => void>();
/** Serves where storage is blocked or full, until the page is loaded again. */
const unstored = new Map<string, string>();
onNewOwner(() => unstored.clear());

/** State that survives a reload, and that a person's tabs share. `fallback` must be the same at each call. */
export function useStored<Value>(key: string, fallback: Value): [Value, Update<Value>] {
  const text = useSyncExternalStore(subscribe, () => read(key));
  const update: Update<Value> = useCallback(
    (change) => {
      const next = JSON.stringify(change(parse(read(key), fallback)));
      if (remember("localStorage", key, next)) unstored.delete(key);
      else unstored.set(key, next);
      for (const listener of listeners) listener();
    },
    [key, fallback],
  );
  return [useMemo(() => parse(text, fallback), [text, fallback]), update];
}

function read(key: string): string | null {
  return unstored.get(key) ?? recall("localStorage", key);
}

function parse<Value>(text: string | null, fallback: Value): Value {
  try {
    return JSON.parse(text ?? "null") ?? fallback;
  } catch {
    return fallback;
  }
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  window.addEventListener("storage", listener);
  return () => {
    listeners.delete(listener);
    window.removeEventListener("storage", listener);
  };
}
