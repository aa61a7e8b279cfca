import type { Plan, Task } from "@shonin/core/api/task";
import type { ReactNode, SyntheticEvent } from "react";
import { client } from "../../../api/client.ts";
import { Problem } from "../../../ui/problem.tsx";
import { useDecision } from "../use-decision.ts";
import { changedSettings, SettingFields } from "./setting-fields.tsx";

/** Approves a plan with another test command, for a base whose tests cannot pass as they are. */
export function OtherTests({ task, plan }: { task: Task; plan: Plan }): ReactNode {
  const { decide, error } = useDecision(task.id);

  function approve(event: SyntheticEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    decide(() =>
      client.approve(task.id, { planHash: plan.hash, settings: changedSettings(task, ["test"], form) }),
    );
  }

  return (
    <form className="stack" onSubmit={approve}>
      <SettingFields task={task} keys={["test"]} />
      <div className="inline">
        <button type="submit" className="button primary">
          Approve with this command
        </button>
      </div>
      <Problem error={error} />
    </form>
  );
}
