import type { Task } from "@shonin/core/api/task";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useTask } from "../../api/task.ts";
import { headline } from "../../ui/headline.ts";
import { Problem } from "../../ui/problem.tsx";
import styles from "./new-task.module.css";

export const kinds = {
  change: {
    name: "Change the code",
    label: "What should the agent do?",
    placeholder:
      "The first line is the task's title. Say what should change, and how you would know that it works.",
    start: "Start planning",
    promise: "Nothing is changed until the plan is approved.",
  },
  question: {
    name: "Ask a question",
    label: "What do you want to know?",
    placeholder: "Such as where something is done, or why a test fails.",
    start: "Ask",
    promise: "The agent answers, and nothing is changed.",
  },
};

type Props = { value: Task["kind"]; onChange(kind: Task["kind"]): void };

export function KindField({ value, onChange }: Props): ReactNode {
  return (
    <div className={styles.kinds} role="radiogroup" aria-label="Kind of task">
      {(["change", "question"] as const).map((kind) => (
        <label key={kind}>
          <input type="radio" name="kind" checked={kind === value} onChange={() => onChange(kind)} />
          {kinds[kind].name}
        </label>
      ))}
    </div>
  );
}

/** Stands in for the choice, when the task starts from an answer. */
export function FromAnswer({ id }: { id: string }): ReactNode {
  const { data: question, error } = useTask(id);
  return (
    <div className={styles.kinds}>
      <p>
        The planner will be shown the answer to{" "}
        <Link href={`/tasks/${id}`}>{question ? headline(question.prompt, 80) : "the question"}</Link>
      </p>
      <Problem error={error} />
    </div>
  );
}
