import { useSyncExternalStore } from "react";
import { onNewOwner } from "./owner.ts";
import { recall, remember } from "./storage.ts";

type Change<Value> = Value | ((current: Value) => Value);

/** Also serves where storage is blocked or full. */
const drafts = new Map<string, unknown>();
onNewOwner(() => drafts.clear());
const listeners = new Set<() => void>();

/** What a person has written. It outlives a reload, and its form, which goes when someone moves the task on. */
export function useSaved<Value>(key: string, blank: Value): [Value, (change: Change<Value>) => void] {
  const read = (): Value => {
    if (!drafts.has(key)) drafts.set(key, JSON.parse(recall("sessionStorage", `draft.${key}`) ?? "null"));
    if (drafts.get(key) === null) drafts.set(key, blank);
    return drafts.get(key) as Value;
  };
  function save(change: Change<Value>): void {
    const value = change instanceof Function ? change(read()) : change;
    drafts.set(key, value);
    remember("sessionStorage", `draft.${key}`, JSON.stringify(value));
    for (const listener of listeners) listener();
  }
  return [useSyncExternalStore(subscribe, read), save];
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
