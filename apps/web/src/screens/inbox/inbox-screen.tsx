import type { Project } from "@shonin/core/api/responses";
import { needsAttention } from "@shonin/core/task/advice";
import { type ReactNode, useState } from "react";
import { useSearchParams } from "wouter";
import { useRole, useWaitsForCaller } from "../../api/caller.ts";
import { useNamedProject } from "../../api/named-project.ts";
import { useProjects } from "../../api/projects.ts";
import { useFinishedTasks, useOpenTasks } from "../../api/task-lists.ts";
import { useKeys } from "../../shell/keys.ts";
import { useTitle } from "../../shell/title.ts";
import { Problem } from "../../ui/problem.tsx";
import { ProjectOptions } from "../../ui/project-options.tsx";
import { FirstSteps } from "./first-steps.tsx";
import styles from "./inbox.module.css";
import { NotifyButton } from "./notify-button.tsx";
import { allRows, useReturnToRow } from "./return.ts";
import { TaskSection } from "./task-section.tsx";

const pageSize = 25;

export function InboxScreen(): ReactNode {
  useTitle("Inbox");
  useKeys({ j: () => moveFocus(1), k: () => moveFocus(-1) });
  const [search, setSearch] = useSearchParams();
  const name = search.get("project") || null;
  const named = useNamedProject(name);
  const project = named.project?.id;
  const { data: projects = [] } = useProjects();
  const mayAct = useRole("member");

  return (
    <div className="stack">
      <div className={styles.top}>
        <h1>Inbox</h1>
        {mayAct && <NotifyButton />}
        <select
          className="field"
          aria-label="Project"
          value={project ?? name ?? ""}
          onChange={({ target }) => setSearch(target.value ? { project: target.value } : {})}
        >
          <option value="">All projects</option>
          {name && !project && <option>{name}</option>}
          <ProjectOptions projects={projects} />
        </select>
      </div>
      {name && !project ? (
        <Problem error={named.error} />
      ) : (
        <Sections key={project} project={project} projects={projects} />
      )}
    </div>
  );
}

function Sections({ project, projects }: { project?: string; projects: Project[] }): ReactNode {
  const [count, setCount] = useState(pageSize);
  const mayAct = useRole("member");
  const waitsForCaller = useWaitsForCaller();
  const open = useOpenTasks();
  const finished = useFinishedTasks(project, count);
  useReturnToRow(Boolean(open.data && finished.data));
  if (!open.data || !finished.data) return <Problem error={open.error ?? finished.error} />;

  // The two lists arrive apart, so a task that has just moved can be in both, and the later one is right.
  const finishedAt = new Map(finished.data.items.map(({ id, seq }) => [id, seq]));
  const tasks = open.data.filter(
    (task) => task.seq >= (finishedAt.get(task.id) ?? 0) && (!project || task.project === project),
  );
  const items = finished.data.items.filter(({ id }) => !tasks.some((task) => task.id === id));
  if (tasks.length + items.length === 0) return <FirstSteps project={project} />;
  const others = tasks.filter((task) => needsAttention(task) && !waitsForCaller(task));
  const underWay = tasks.filter((task) => !needsAttention(task));
  const waiting = underWay.filter((task) => task.waiting);

  return (
    <>
      {mayAct && (
        <TaskSection
          title="Needs you"
          empty="Nothing is waiting for you."
          tasks={tasks.filter(waitsForCaller)}
          projects={projects}
        />
      )}
      {others.length > 0 && <TaskSection title="Needs someone else" tasks={others} projects={projects} />}
      <TaskSection
        title="Running"
        empty="No task is under way."
        tasks={underWay.filter((task) => !task.waiting)}
        projects={projects}
      />
      {waiting.length > 0 && <TaskSection title="Waiting" tasks={waiting} projects={projects} />}
      <TaskSection
        title="Finished"
        empty="Nothing yet."
        tasks={items}
        projects={projects}
        onMore={finished.data.next === null ? undefined : () => setCount(count + pageSize)}
      />
    </>
  );
}

/** The selection is the focus itself, so Enter and screen readers need nothing more. */
function moveFocus(step: 1 | -1): void {
  const rows = allRows();
  const index = rows.findIndex((row) => row.matches(":focus"));
  rows[index === -1 ? 0 : index + step]?.focus();
}
