import type { BacklogItem, StartBacklog } from "@shonin/core/api/backlog";
import { isFree } from "@shonin/core/backlog/choose";
import { inert } from "@shonin/core/text/clean";
import { useMutation } from "@tanstack/react-query";
import { Square, SquareCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useCaller } from "../../api/caller.ts";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/problem.tsx";
import { TaskBadge } from "../../ui/task-badge.tsx";
import styles from "./backlog.module.css";

type Props = { project: string; file: string; items: BacklogItem[]; onChange: () => unknown };

export function BacklogFile({ project, file, items, onChange }: Props): ReactNode {
  const mayStart = useCaller()?.role !== "viewer";
  const { mutate, error, isPending } = useMutation({
    mutationFn: (request: StartBacklog) => client.startBacklog(project, { file, ...request }),
    onSettled: onChange,
  });
  const start = (request: StartBacklog): void => {
    if (!isPending) mutate(request);
  };
  if (items.length === 0) return null;
  const free = items.filter(isFree).length;
  return (
    <section className="labelled" aria-busy={isPending}>
      <div className={styles.top}>
        <h2>{inert(file)}</h2>
        <span className="muted" role="status">
          {isPending
            ? "Starting…"
            : `${items.filter(({ status }) => status === "done").length} of ${items.length} ticked`}
        </span>
        {mayStart && free > 1 && (
          <button type="button" className="button primary" onClick={() => start({ all: true })}>
            Start all {free} in order<span className="visually-hidden"> ({file})</span>
          </button>
        )}
      </div>
      <Problem error={error} />
      <ul className="card rows">
        {items.map((item) => (
          <li key={item.line} className={styles.item}>
            <ItemText item={item} />
            {mayStart && isFree(item) && (
              <button
                type="button"
                className="button"
                onClick={() => start({ line: item.line, text: item.text })}
              >
                Start<span className="visually-hidden"> ({item.text})</span>
              </button>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}

function ItemText({ item: { text, line, headings, status, task } }: { item: BacklogItem }): ReactNode {
  const Icon = status === "done" ? SquareCheck : Square;
  return (
    <>
      <Icon className="muted" size={16} role="img" aria-label={status === "done" ? "Ticked" : "Not ticked"} />
      <div>
        <p dir="auto" className={status === "done" ? "muted" : undefined}>
          {task ? <Link href={`/tasks/${task.id}`}>{inert(text)}</Link> : inert(text)}
        </p>
        <p className="muted">{inert([`Line ${line}`, ...headings.slice(-2)].join(" · "))}</p>
      </div>
      {task && <TaskBadge task={task} />}
      {status === "self_checked" && <span className="badge">Self-checked</span>}
    </>
  );
}
