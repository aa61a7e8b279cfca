import type { ReactNode } from "react";
import { Link } from "wouter";
import { useTask } from "../../api/task.ts";
import { useTitle } from "../../shell/title.ts";
import { headline } from "../../ui/headline.ts";
import { Problem } from "../../ui/problem.tsx";
import { Attention } from "./attention/attention.tsx";
import { Conflicts } from "./attention/conflicts.tsx";
import { Steering } from "./attention/steering.tsx";
import { UnsentReplies } from "./attention/unsent-replies.tsx";
import { Waiting } from "./attention/waiting.tsx";
import { Header } from "./header/header.tsx";
import { LogProvider } from "./log/use-log.tsx";
import { Tabs } from "./tabs/tabs.tsx";
import "./task-screen.css";

export default function TaskScreen({ id }: { id: string }): ReactNode {
  const found = useTask(id);
  // `id` may be a prefix, and the live feed knows a task only by its full id.
  const task = useTask(found.data?.id ?? id).data ?? found.data;
  useTitle(task ? headline(task.prompt, 60) : "Task");

  if (task) {
    return (
      <LogProvider key={task.id} task={task}>
        <div className="task-screen">
          <Header task={task} />
          <div className="next" tabIndex={-1}>
            <Waiting task={task} />
            <Conflicts task={task} />
            <Attention task={task} />
            <UnsentReplies task={task} />
            <Steering task={task} />
          </div>
          <Tabs task={task} />
        </div>
      </LogProvider>
    );
  }
  if (!found.error) return <p className="muted">Loading the task…</p>;
  return (
    <div className="task-screen">
      <h1>This task cannot be shown</h1>
      <Problem error={found.error} />
      <Link href="/">Back to the inbox</Link>
    </div>
  );
}
