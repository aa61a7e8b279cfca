import type { Task } from "@shonin/core/api/task";
import { describeWaiting } from "@shonin/core/task/narrate";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { Done } from "./done.tsx";
import { Gate } from "./gate.tsx";
import { Parked } from "./parked.tsx";
import "./attention.css";

/** What the task needs from a person, or what came of it. */
export function Attention({ task }: { task: Task }): ReactNode {
  const { state, plan, parked, waiting } = task;
  const [firstRead, setFirstRead] = useState(plan?.revision);
  if (plan && firstRead === undefined) setFirstRead(plan.revision);

  if (state === "awaiting_approval" && plan)
    return <Gate key={plan.hash} task={task} plan={plan} isReplacement={plan.revision !== firstRead} />;
  if (parked) return <Parked key={parked.reason} task={task} parked={parked} />;
  if (state === "done") return <Done task={task} />;
  if (waiting?.for === "task" && task.after) {
    return (
      <p className="callout">
        Waiting for <Link href={`/tasks/${task.after}`}>task {task.after}</Link>, which this one builds on.
      </p>
    );
  }
  if (waiting) return <p className="callout">{describeWaiting(waiting)}.</p>;
  if (state !== "cancelled" || !task.commit) return null;
  return (
    <p className="muted">
      Nothing was delivered. To fetch the unverified work, run <code>shonin checkout {task.id}</code>.
    </p>
  );
}
