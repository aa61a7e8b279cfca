import type { Project } from "@shonin/core/api/responses";
import type { Task } from "@shonin/core/api/task";
import { parkAdvice } from "@shonin/core/task/advice";
import { describeCost } from "@shonin/core/task/cost";
import { describeWaiting } from "@shonin/core/task/narrate";
import { describeVerdict, findingTitle } from "@shonin/core/verification/verdict";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { projectLabel } from "../../api/projects.ts";
import { headline } from "../../ui/headline.ts";
import { TaskBadge } from "../../ui/task-badge.tsx";
import { Ago } from "../../ui/time.tsx";
import styles from "./task-row.module.css";

export function TaskRow({ task, projects }: { task: Task; projects: Project[] }): ReactNode {
  const project = projects.find((each) => each.id === task.project);
  const detail = detailOf(task);
  return (
    <li>
      <Link className={styles.row} href={`/tasks/${task.id}`} data-task>
        <span className={`truncated ${styles.title}`}>{headline(task.prompt)}</span>
        <span className={styles.badge}>
          <TaskBadge task={task} />
        </span>
        <span className={styles.detail}>{detail}</span>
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
  const { state, parked, waiting, plan } = task;
  if (state === "done" && task.merge?.status === "refused") return headline(task.merge.message);
  if (state === "done") {
    const cautions = describeVerdict(task).notes.filter(({ tone }) => tone === "caution");
    return cautions.map(({ text }) => text).join(" ") || null;
  }
  if (parked?.reason === "question" || parked?.reason === "blocked")
    return headline(parked.message).replace(/\*\*|`/g, "");
  if (parked?.reason === "evidence" && task.findings.length > 0)
    return [...new Set(task.findings.map(findingTitle))].join(" · ");
  if (parked?.reason === "stalled") return task.testRuns.at(-1)?.summary ?? parkAdvice.stalled.title;
  if (parked) return parkAdvice[parked.reason].title;
  if (state === "awaiting_approval")
    return plan && plan.revision > 1 ? `Review revision ${plan.revision} of the plan` : "Review the plan";
  if (state === "cancelled") return null;
  if (waiting) return describeWaiting(waiting);
  return task.attempts > 1 ? `Attempt ${task.attempts} of ${task.settings.maxAttempts}` : null;
}
