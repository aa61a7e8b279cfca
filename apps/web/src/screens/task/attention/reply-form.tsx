import type { Task } from "@shonin/core/api/task";
import type { ParkReason } from "@shonin/core/task/states";
import type { ReactNode, SyntheticEvent } from "react";
import { client } from "../../../api/client.ts";
import { Problem } from "../../../ui/problem.tsx";
import { useDecision } from "../use-decision.ts";
import { ProseField } from "./prose-field.tsx";
import { changedSettings, SettingFields, type SettingKey } from "./setting-fields.tsx";
import { useDraft } from "./use-draft.ts";

const remedies: Partial<Record<ParkReason, SettingKey[]>> = {
  budget: ["budgetUsd"],
  setup: ["test", "setup", "memory"],
  stalled: ["test", "setup", "memory"],
};

export function ReplyForm({ task }: { task: Task }): ReactNode {
  const { decide, error } = useDecision(task.id);
  const [text, setText] = useDraft(`${task.id}/reply`);
  const keys = (task.parked && remedies[task.parked.reason]) ?? [];
  const isDone = task.state === "done";

  function send(event: SyntheticEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    decide(async () => {
      const settings = changedSettings(task, keys, form);
      const resumed = await client.reply(task.id, { text: text.trim() === "" ? undefined : text, settings });
      setText("");
      return resumed;
    });
  }

  return (
    <form className="stack" onSubmit={send}>
      {keys.length > 0 && <SettingFields task={task} keys={keys} />}
      <ProseField label="Reply" value={text} onChange={setText} takesFocus={isDone} />
      <div className="inline">
        <button type="submit" className={task.parked?.reason === "evidence" ? "button" : "button primary"}>
          Send reply
        </button>
        <span className="muted">{hintFor(task)}</span>
      </div>
      <Problem error={error} />
    </form>
  );
}

function hintFor({ parked }: Task): string {
  if (!parked) return "The agent goes back to work, and this verdict no longer stands.";
  if (parked.reason === "evidence") return "Sends the work back to the agent.";
  return parked.reason === "question" ? "" : "The reply may be empty, to try again.";
}
