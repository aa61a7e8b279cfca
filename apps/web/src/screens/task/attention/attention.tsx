import type { Task } from "@shonin/core/api/task";
import { describeEarlierDelivery } from "@shonin/core/task/landing";
import { type ReactNode, useState } from "react";
import { useRole } from "../../../api/caller.ts";
import { Answer } from "./answer.tsx";
import { Done } from "./done.tsx";
import { Gate } from "./gate.tsx";
import { Merge } from "./merge.tsx";
import { Parked } from "./parked.tsx";
import "./attention.css";

/** What the task needs from a person, or what came of it. */
export function Attention({ task }: { task: Task }): ReactNode {
  const { state, plan, parked } = task;
  const [firstRead, setFirstRead] = useState(plan?.revision);
  const mayFetch = useRole("member");
  if (plan && firstRead === undefined) setFirstRead(plan.revision);

  if (state === "awaiting_approval" && plan)
    return <Gate key={plan.hash} task={task} plan={plan} isReplacement={plan.revision !== firstRead} />;
  if (parked) return <Parked key={parked.id} task={task} parked={parked} />;
  if (state === "done") return task.kind === "question" ? <Answer task={task} /> : <Done task={task} />;
  const earlier = describeEarlierDelivery(task);
  if (earlier) {
    return (
      <section className="card task-attention stack padded" aria-label="Earlier delivery">
        <p>{earlier}</p>
        <Merge task={task} />
      </section>
    );
  }
  if (state !== "cancelled" || !task.commit) return null;
  return (
    <p className="muted">
      Nothing was delivered.
      {mayFetch && (
        <>
          {" "}
          To fetch the unverified work, run <code>shonin checkout {task.id}</code>.
        </>
      )}
    </p>
  );
}
