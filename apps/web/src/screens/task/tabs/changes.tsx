import type { Task } from "@shonin/core/api/task";
import type { ReactNode } from "react";
import { Review } from "../changes/review.tsx";

export function ChangesTab({ task }: { task: Task }): ReactNode {
  const latest = task.commit ?? task.snapshots.at(-1)?.commit;
  if (!latest) return <p className="card nothing">There is no snapshot of the agent's work yet.</p>;
  return <Review task={task} latest={latest} />;
}
