import type { Project } from "@shonin/core/api/responses";
import type { Task } from "@shonin/core/api/task";
import { describeCost, parkAdvice } from "@shonin/core/task/advice";
import { describeVerdict, findingTitle } from "@shonin/core/verification/verdict";
import { type ReactNode, useId } from "react";
import { Link } from "wouter";
import { projectLabel } from "../../api/projects.ts";
import { headline } from "../../ui/headline.ts";
import { TaskBadge } from "../../ui/task-badge.tsx";
import { Ago } from "../../ui/time.tsx";
import styles from "./task-row.module.css";

const waits: Record<NonNullable<Task["waiting"]>["for"], string> = {
  rate_limit: "Waiting for a rate limit to lift",
  test_slot: "Waiting for its turn to run the tests",
  task: "Waiting for another task",
  baseline: "Waiting for the tests on the base commit",
};

export function TaskRow({ task, projects }: { task: Task; projects: Project[] }): ReactNode {
  const id = useId();
  const project = projects.find((each) => each.id === task.project);
  const detail = detailOf(task);
  return (
    <li>
      <Link
        className={styles.row}
        href={`/tasks/${task.id}`}
        data-task
        aria-labelledby={`${id}title`}
        aria-describedby={`${id}badge ${id}detail ${id}facts`}
      >
        <span id={`${id}title`} className={`truncated ${styles.title}`}>
          {headline(task.prompt)}
        </span>
        <span id={`${id}badge`} className={styles.badge}>
          <TaskBadge task={task} />
        </span>
        <span id={`${id}detail`} className={styles.detail}>
          {detail}
        </span>
        <span id={`${id}facts`} className={styles.facts}>
          <span className="truncated" title={project?.repo}>
            {project && projectLabel(project, projects)}
          </span>
          <span>{describeCost(task)}</span>
          <Ago at={task.updatedAt} />
        </span>
      </Link>
    </li>
  );
}

function detailOf(task: Task): string | null {
  const { state, parked, waiting, plan } = task;
  if (state === "done") {
    const cautions = describeVerdict(task).notes.filter(({ tone }) => tone === "caution");
    return cautions.map(({ text }) => text).join(" ") || null;
  }
  if (parked?.reason === "question" || parked?.reason === "blocked") return headline(parked.message);
  if (parked?.reason === "evidence" && task.findings.length > 0)
    return task.findings.map(findingTitle).join(" · ");
  if (parked) return parkAdvice[parked.reason].title;
  if (state === "awaiting_approval")
    return plan && plan.revision > 1 ? `Review revision ${plan.revision} of the plan` : "Review the plan";
  if (state === "cancelled") return null;
  if (waiting) return waits[waiting.for];
  return task.attempts > 1 ? `Attempt ${task.attempts} of ${task.settings.maxAttempts}` : null;
}
