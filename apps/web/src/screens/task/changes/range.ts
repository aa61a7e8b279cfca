import type { Task } from "@shonin/core/api/task";
import { useEffect } from "react";
import { useSearchParams } from "wouter";
import { useStored } from "./use-stored.ts";

/** Without `from`, a snapshot is compared with its base. */
export type Range = { commit: string; from?: string };

const nothingSeen: string[] = [];

/** The range is in the address. While that names no commit, it follows the task's latest. */
export function useRange({ snapshots }: Task, latest: string): [Range, (range: Range) => void] {
  const [search, setSearch] = useSearchParams();
  function named(key: string): string | undefined {
    const prefix = search.get(key);
    if (!prefix) return undefined;
    // The server says what is wrong with any other.
    return snapshots.find(({ commit }) => commit.startsWith(prefix))?.commit ?? prefix;
  }
  function show({ commit, from }: Range): void {
    setSearch(
      { tab: "changes", ...(from && from !== commit && { from }), ...(commit !== latest && { commit }) },
      { replace: true },
    );
  }
  return [{ commit: named("commit") ?? latest, from: named("from") }, show];
}

/** The snapshot that was the latest when this browser last showed another than today's. */
export function useLastSeen(id: string, latest: string, isLooking: boolean): string | undefined {
  const [seen, update] = useStored(`seen.${id}`, nothingSeen);
  useEffect(() => {
    const look = (): void => {
      if (isLooking && !document.hidden)
        update((before) => [latest, ...before.filter((each) => each !== latest)].slice(0, 2));
    };
    look();
    document.addEventListener("visibilitychange", look);
    return () => document.removeEventListener("visibilitychange", look);
  }, [latest, isLooking, update]);
  return seen.find((commit) => commit !== latest);
}

export function short(commit: string): string {
  return commit.slice(0, 7);
}

/** A commit never changes, so the live feed's reconnecting fetches again only what had failed. */
export function keepOnceRead({ state }: { state: { data: unknown } }): "static" | 0 {
  return state.data === undefined ? 0 : "static";
}
