import type { Task } from "@shonin/core/api/task";
import { spentBudget } from "@shonin/core/task/budget";
import { hasLostPredecessor } from "@shonin/core/task/chain";
import { describeTokens } from "@shonin/core/task/cost";
import { isWorthRetrying } from "@shonin/core/task/loop";
import type { ParkReason } from "@shonin/core/task/states";
import { exactDollars } from "@shonin/core/text/dollars";
import type { ReactNode, SyntheticEvent } from "react";
import { useRole } from "../../../api/caller.ts";
import { client } from "../../../api/client.ts";
import { AttachField } from "../../../ui/attachments/attach-field.tsx";
import { useUploads } from "../../../ui/attachments/use-uploads.ts";
import { Problem } from "../../../ui/problem.tsx";
import { useNextAccount } from "../next-account.tsx";
import { useDecision } from "../use-decision.ts";
import { ProseField } from "./prose-field.tsx";
import {
  amountIn,
  type SettingDraft,
  SettingFields,
  type SettingKey,
  useSettingDraft,
} from "./setting-fields.tsx";
import { useDraft } from "./use-draft.ts";

const remedies: Partial<Record<ParkReason, SettingKey[]>> = {
  setup: ["test", "setup", "memory"],
  stalled: ["test", "setup", "memory"],
};

export function ReplyForm({ task, takesFocus }: { task: Task; takesFocus?: boolean }): ReactNode {
  const { decide, error } = useDecision(task.id);
  const { parked } = task;
  const draft = replyDraftOf(task);
  const [text, setText] = useDraft(draft);
  const uploads = useUploads(draft, task.attachments.length);
  const account = useNextAccount(task);
  const maySet = useRole("approver");
  const remedy =
    parked?.reason === "budget" ? [spentBudget(task).key] : ((parked && remedies[parked.reason]) ?? []);
  const keys = maySet && !(parked && hasLostPredecessor(parked)) ? remedy : [];
  const settings = useSettingDraft(task, keys, draft);

  function send(event: SyntheticEvent): void {
    event.preventDefault();
    decide(async () => {
      const attachments = uploads.ids();
      const isBlank = text.trim() === "";
      if (isBlank && attachments.length === 0) {
        if (parked?.reason === "question")
          throw new Error("The agent has asked a question. Answer it in words.");
        if (!parked) throw new Error("This is blank. Say what more you want.");
      }
      const resumed = await client.reply(task.id, {
        text: isBlank ? undefined : text,
        attachments,
        settings: { ...settings.changed(), ...account.settings() },
        parkId: parked?.id,
      });
      setText("");
      uploads.clear();
      return resumed;
    });
  }

  if (parked?.reason === "budget" && !maySet)
    return <p className="muted">An approver can raise the budget.</p>;
  return (
    <form className="stack" onSubmit={send} {...uploads.handlers}>
      {keys.length > 0 && <SettingFields draft={settings} />}
      <div>
        <ProseField
          label={isAnswered(task) ? "Follow-up question" : "Reply"}
          value={text}
          onChange={setText}
          takesFocus={takesFocus}
        />
        <AttachField uploads={uploads} />
      </div>
      <div className="inline">
        <button type="submit" className={parked?.reason === "evidence" ? "button" : "button primary"}>
          {labelFor(task, settings)}
        </button>
        <span className="muted">{hintFor(task)}</span>
      </div>
      <Problem error={error} />
    </form>
  );
}

export function replyDraftOf({ id, parked }: Task): string {
  return `${id}/reply/${parked?.id ?? "done"}`;
}

function labelFor(task: Task, { values }: SettingDraft): string {
  if (isAnswered(task)) return "Ask";
  if (task.parked?.reason === "paused") return "Resume";
  if (task.parked?.reason !== "budget") return "Send reply";
  const { key } = spentBudget(task);
  const amount = amountIn(values[key] ?? "");
  if (amount === null) return "Raise the budget";
  return `Raise the budget to ${key === "budgetUsd" ? exactDollars(amount) : describeTokens(amount)}`;
}

function hintFor(task: Task): string {
  const { parked } = task;
  if (isAnswered(task)) return "The next answer takes the place of this one.";
  if (!parked) return "The agent goes back to work, and this verdict no longer stands.";
  if (isWorthRetrying(task, null))
    return "An empty reply runs the checks again. Any other goes to the agent.";
  if (hasLostPredecessor(parked))
    return "The task starts without that work, and with your reply if you wrote one.";
  if (parked.reason === "evidence") return "Sends the work back to the agent.";
  if (parked.reason === "budget") return "The agent goes on, with your reply if you wrote one.";
  return parked.reason === "question" || parked.reason === "paused"
    ? ""
    : "The reply may be empty, to try again.";
}

function isAnswered({ kind, state }: Task): boolean {
  return kind === "question" && state === "done";
}
