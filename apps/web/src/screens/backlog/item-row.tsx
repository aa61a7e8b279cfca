import type { BacklogItem } from "@shonin/core/api/backlog";
import type { Project } from "@shonin/core/api/responses";
import { isFree } from "@shonin/core/backlog/choose";
import { withoutMarkup } from "@shonin/core/backlog/wording";
import { whyNotDecide } from "@shonin/core/people/decisions";
import { describeMerge, messageToKeep } from "@shonin/core/task/landing";
import { inert } from "@shonin/core/text/clean";
import { Square, SquareCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useCaller, useRole } from "../../api/caller.ts";
import { client } from "../../api/client.ts";
import { Markdown } from "../../ui/markdown.tsx";
import { Problem } from "../../ui/problem.tsx";
import { TaskBadge } from "../../ui/task-badge.tsx";
import styles from "./backlog.module.css";
import { useRequest } from "./use-request.ts";

type Props = {
  project: Project;
  item: BacklogItem;
  isBehindAnother: boolean;
  onChange: () => Promise<unknown>;
};

// A file may hold 2,000 items, or one of 256 KiB, and the parser is slow on either.
const worthParsing = /^(?=.{0,2000}$).*[`*_[~<\\&]/;

export function ItemRow({ project, item, isBehindAnother, onChange }: Props): ReactNode {
  const { file, text, title, line, headings, status, task, doneBy } = item;
  const caller = useCaller();
  const mayStart = useRole("member");
  const { send, error, isPending } = useRequest(onChange);
  const linked = task ?? doneBy;
  const mayMerge =
    task?.state === "done" &&
    task.merge?.status !== "pending" &&
    !isBehindAnother &&
    caller !== null &&
    whyNotDecide(caller, "merge", task, project.settings) === null;
  const Icon = status === "done" ? SquareCheck : Square;
  const which = <span className="visually-hidden"> ({inert(withoutMarkup(title))})</span>;
  return (
    <li className={styles.item} aria-busy={isPending}>
      <Icon className="muted" size={16} role="img" aria-label={status === "done" ? "Ticked" : "Not ticked"} />
      <div>
        <div dir="auto" className={status === "done" ? "muted" : undefined}>
          {worthParsing.test(title) ? <Markdown text={title} /> : inert(title)}
        </div>
        <p className="muted">
          {inert([`Line ${line}`, ...headings.slice(-2).map(withoutMarkup)].join(" · "))}
          {linked && (
            <>
              {" · "}
              <Link href={`/tasks/${linked.id}`}>Task {linked.id}</Link>
            </>
          )}
        </p>
      </div>
      <span>
        {linked && <TaskBadge task={linked} />}
        {status === "self_checked" && !linked && <span className="badge">Self-checked</span>}
        {mayStart && isFree(item) && (
          <button
            type="button"
            className="button"
            onClick={() => send(() => client.startBacklog(project.id, { file, line, text }))}
          >
            {isPending ? "Starting…" : "Start"}
            {which}
          </button>
        )}
        {mayMerge &&
          (task.verification?.kind === "server" ? (
            <button
              type="button"
              className="button"
              onClick={() =>
                send(() =>
                  client.merge(task.id, {
                    commit: task.commit ?? undefined,
                    into: task.merge?.target,
                    commitMessage: messageToKeep(task),
                  }),
                )
              }
            >
              Merge into {task.merge?.target ?? task.base.ref}
              {which}
            </button>
          ) : (
            <Link className="button" href={`/tasks/${task.id}`}>
              Review to merge{which}
            </Link>
          ))}
      </span>
      {task?.state === "done" && task.merge?.status === "refused" && (
        <p className="callout">{inert(describeMerge(task)?.sentence ?? "")}</p>
      )}
      <Problem error={error} />
    </li>
  );
}
