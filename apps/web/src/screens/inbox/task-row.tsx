import type { Project } from "@shonin/core/api/responses";
import type { Task } from "@shonin/core/api/task";
import { adviseOnPark, gistOfPark } from "@shonin/core/task/advice";
import { describeCost } from "@shonin/core/task/cost";
import { describeWaiting } from "@shonin/core/task/narrate";
import { needsPerson } from "@shonin/core/task/states";
import { describeVerdict, findingTitle } from "@shonin/core/verification/verdict";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useWaitsForCaller } from "../../api/caller.ts";
import { projectLabel } from "../../api/projects.ts";
import { headline } from "../../ui/headline.ts";
import { TaskBadge } from "../../ui/task-badge.tsx";
import { Ago } from "../../ui/time.tsx";
import { WithCode } from "../../ui/with-code.tsx";
import { rememberRow } from "./return.ts";
import styles from "./task-row.module.css";

export function TaskRow({ task, projects }: { task: Task; projects: Project[] }): ReactNode {
  const project = projects.find((each) => each.id === task.project);
  const waitsForCaller = useWaitsForCaller();
  const detail =
    task.state === "awaiting_approval" && !waitsForCaller(task)
      ? "The plan waits for an approver"
      : detailOf(task);
  return (
    <li>
      <Link className={styles.row} href={`/tasks/${task.id}`} onClick={rememberRow} data-task>
        <span className={`truncated ${styles.title}`}>{headline(task.prompt)}</span>
        <span className={styles.badge}>
          <TaskBadge task={task} />
        </span>
        <span className={styles.detail}>
          {task.waiting && !needsPerson(task.state) ? (
            <WithCode sentence={describeWaiting(task.waiting)} />
          ) : (
            detail
          )}
        </span>
        <span className={styles.facts}>
          <span className="truncated" title={project?.repo}>
            {project && projectLabel(project, projects)}
          </span>
          <span>{(task.costUsd !== null || task.agent.lacks?.includes("cost")) && describeCost(task)}</span>
          <Ago at={task.updatedAt} />
        </span>
      </Link>
    </li>
  );
}

function detailOf(task: Task): string | null {
  const { state, parked, plan } = task;
  if (state === "done" && task.merge?.status === "refused") return headline(task.merge.message);
  if (state === "done" && task.kind === "question") return plain(task.answer ?? "");
  if (state === "done") {
    const cautions = describeVerdict(task).notes.filter(({ tone }) => tone === "caution");
    return cautions.map(({ text }) => text).join(" ") || null;
  }
  if (parked?.reason === "question" || parked?.reason === "blocked") return plain(gistOfPark(task) ?? "");
  if (parked?.reason === "evidence" && task.findings.length > 0)
    return [...new Set(task.findings.map(findingTitle))].join(" · ");
  if (parked) return headline(gistOfPark(task) || adviseOnPark(parked).title);
  if (state === "awaiting_approval")
    return plan && plan.revision > 1 ? `Review revision ${plan.revision} of the plan` : "Review the plan";
  if (state === "cancelled") return null;
  return task.attempts > 1 ? `Attempt ${task.attempts} of ${task.settings.maxAttempts}` : null;
}

function plain(markdown: string): string {
  return headline(markdown).replace(/^#+ |\*\*|`/g, "");
}
