import type { Task } from "@shonin/core/api/task";
import { createContext, type ReactNode, use, useEffect, useState, useSyncExternalStore } from "react";
import { createFollower, type Follower, type Log } from "./follower.ts";

const FollowerContext = createContext<Follower | null>(null);

/** Keeps what was folded while the tabs change. Key it by the task's id. */
export function LogProvider({ task, children }: { task: Task; children: ReactNode }): ReactNode {
  const [follower] = useState(() => createFollower(task.id, task.seq));
  useEffect(() => follower.reach(task.seq), [follower, task.seq]);
  return <FollowerContext value={follower}>{children}</FollowerContext>;
}

export function useLog(): Log {
  const follower = use(FollowerContext);
  if (!follower) throw new Error("useLog needs a LogProvider above it.");
  return useSyncExternalStore(follower.subscribe, follower.read);
}
