import { useEffect, useState } from "react";
import { joinFeed, type News } from "../api/feed.ts";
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
    const onNews = (news: News): void => {
      if (news.type === "changed") {
        void refresh(taskKey(news.taskId));
        void refresh(taskListsKey);
        // No event tells of a project, and a first task often comes with one.
        if (news.isNew) void refresh(projectListKey);
        return;
      }
      setIsLost(news.type === "lost");
      if (news.type === "connected") refreshAll();
      if (news.type === "signed_out") forgetSession();
    };
    const mounted = new AbortController();
    joinFeed({ onNews, onEvent: notifyOf }, mounted.signal);
    return () => mounted.abort();
  }, []);
  return { isLost };
}
