import { useEffect, useState } from "react";
import { clearActionErrors } from "../api/action.ts";
import { type FeedMessage, joinFeed } from "../api/feed.ts";
import { projectListKey } from "../api/projects.ts";
import { forgetSession } from "../api/queries.ts";
import { refresh, refreshAll } from "../api/refresh.ts";
import { taskKey } from "../api/task.ts";
import { taskListsKey } from "../api/task-lists.ts";
import { notifyOf } from "./notifications.ts";

/** Keeps every query current for as long as the caller is mounted. */
export function useLiveFeed(): { isLost: boolean } {
  const [isLost, setIsLost] = useState(false);
  useEffect(() => {
    const mounted = new AbortController();
    // A browser never asks again for a script that failed to load, so only a reload mends its screen.
    let lacksScript = false;
    const onFailure = (): void => {
      lacksScript = true;
    };
    addEventListener("vite:preloadError", onFailure, { signal: mounted.signal });
    const onMessage = (message: FeedMessage): void => {
      if (message.type === "changed") {
        void refresh(taskKey(message.taskId));
        void refresh(taskListsKey);
        // No event tells of a project, and a first task often comes with one.
        if (message.isNew) void refresh(projectListKey);
        return;
      }
      setIsLost(message.type === "lost");
      if (message.type === "connected") {
        if (lacksScript) location.reload();
        clearActionErrors();
        refreshAll();
      }
      if (message.type === "signed_out") forgetSession();
    };
    joinFeed({ onMessage, onEvent: notifyOf }, mounted.signal);
    return () => mounted.abort();
  }, []);
  return { isLost };
}
