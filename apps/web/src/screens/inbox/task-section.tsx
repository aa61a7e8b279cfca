import type { Project } from "@shonin/core/api/responses";
import type { Task } from "@shonin/core/api/task";
import { type ReactNode, useId } from "react";
import styles from "./inbox.module.css";
import { TaskRow } from "./task-row.tsx";

type Props = { title: string; empty?: string; tasks: Task[]; projects: Project[]; onMore?: () => void };

export function TaskSection({ title, empty, tasks, projects, onMore }: Props): ReactNode {
  const id = useId();
  return (
    <section className={styles.section} aria-labelledby={id}>
      <div className={styles.heading}>
        <h2 id={id}>{title}</h2>
        {tasks.length > 0 && <span className="muted">{`${tasks.length}${onMore ? "+" : ""}`}</span>}
      </div>
      {tasks.length === 0 ? (
        <p className={styles.empty}>{empty}</p>
      ) : (
        <ul className="card rows">
          {tasks.map((task) => (
            <TaskRow key={task.id} task={task} projects={projects} />
          ))}
        </ul>
      )}
      {onMore && (
        <button type="button" className="button quiet" onClick={onMore}>
          Show more
        </button>
      )}
    </section>
  );
}
