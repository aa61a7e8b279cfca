import type { Project } from "@shonin/core/api/responses";
import { needsPerson } from "@shonin/core/task/states";
import { type ReactNode, useState } from "react";
import { useSearchParams } from "wouter";
import { useProjects } from "../../api/projects.ts";
import { useFinishedTasks, useOpenTasks } from "../../api/task-lists.ts";
import { useKeys } from "../../shell/keys.ts";
import { useTitle } from "../../shell/title.ts";
import { Problem } from "../../ui/problem.tsx";
import { ProjectOptions } from "../../ui/project-options.tsx";
import { FirstSteps } from "./first-steps.tsx";
import styles from "./inbox.module.css";
import { NotifyButton } from "./notify-button.tsx";
import { TaskSection } from "./task-section.tsx";

const pageSize = 25;

export function InboxScreen(): ReactNode {
  useTitle("Inbox");
  useKeys({ j: () => moveFocus(1), k: () => moveFocus(-1) });
  const [search, setSearch] = useSearchParams();
  const project = search.get("project") || undefined;
  const { data: projects = [] } = useProjects();

  return (
    <div className="stack">
      <div className={styles.top}>
        <h1>Inbox</h1>
        <NotifyButton />
        <select
          className="field"
          aria-label="Project"
          value={project ?? ""}
          onChange={({ target }) => setSearch(target.value ? { project: target.value } : {})}
        >
          <option value="">All projects</option>
          {project && !projects.some(({ id }) => id === project) && <option>{project}</option>}
          <ProjectOptions projects={projects} />
        </select>
      </div>
      <Sections key={project} project={project} projects={projects} />
    </div>
  );
}

function Sections({ project, projects }: { project?: string; projects: Project[] }): ReactNode {
  const [count, setCount] = useState(pageSize);
  const open = useOpenTasks();
  const finished = useFinishedTasks(project, count);
  if (!open.data || !finished.data) return <Problem error={open.error ?? finished.error} />;

  const { items, next } = finished.data;
  // The two lists arrive apart, so a task that has just finished can be in both.
  const finishedIds = new Set(items.map(({ id }) => id));
  const tasks = open.data.filter(
    (task) => !finishedIds.has(task.id) && (!project || task.project === project),
  );
  if (tasks.length + items.length === 0) return <FirstSteps project={project} />;

  return (
    <>
      <TaskSection
        title="Needs you"
        empty="Nothing is waiting for you."
        tasks={tasks.filter(({ state }) => needsPerson(state))}
        projects={projects}
      />
      <TaskSection
        title="Running"
        empty="No task is under way."
        tasks={tasks.filter(({ state }) => !needsPerson(state))}
        projects={projects}
      />
      <TaskSection
        title="Finished"
        empty="Nothing yet."
        tasks={items}
        projects={projects}
        onMore={next === null ? undefined : () => setCount(items.length + pageSize)}
      />
    </>
  );
}

/** The selection is the focus itself, so Enter and screen readers need nothing more. */
function moveFocus(step: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>("a[data-task]")];
  const index = rows.findIndex((row) => row.matches(":focus"));
  rows[index === -1 ? 0 : index + step]?.focus();
}
