import type { Task } from "@shonin/core/api/task";
import type { SettingsPatch } from "@shonin/core/project/settings";
import type { ParkReason } from "@shonin/core/task/states";
import type { ReactNode, SyntheticEvent } from "react";
import { client } from "../../../api/client.ts";
import { Problem } from "../../../ui/problem.tsx";
import { useDecision } from "../use-decision.ts";
import { ProseField } from "./prose-field.tsx";
import { useDraft } from "./use-draft.ts";

const labels = {
  budgetUsd: "Budget in dollars",
  test: "Test command",
  setup: "Setup command",
  memory: "Memory cap",
};

type Key = keyof typeof labels;

const remedies: Partial<Record<ParkReason, Key[]>> = {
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
      {keys.length > 0 && (
        <div className="settings">
          {keys.map((key) => (
            <label key={key}>
              {labels[key]}
              <input
                className="field"
                name={key}
                defaultValue={suggestion(task, key)}
                autoCapitalize="off"
                spellCheck={false}
              />
            </label>
          ))}
        </div>
      )}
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

function suggestion({ settings, costUsd }: Task, key: Key): string {
  if (key === "budgetUsd") return String(Math.ceil(2 * Math.max(settings.budgetUsd, costUsd ?? 0)));
  return settings[key] || "";
}

function changedSettings(task: Task, keys: Key[], form: FormData): SettingsPatch {
  const entries = keys.map((key) => [key, readSetting(key, String(form.get(key)).trim(), task)] as const);
  return Object.fromEntries(entries.filter(([key, value]) => value !== task.settings[key]));
}

function readSetting(key: Key, text: string, { settings }: Task): string | number | false {
  // A field cleared by accident must not turn a tested task into a self-checked one.
  if (key === "test" && text === "" && settings.test !== false)
    throw new Error("The test command is blank. Give one, or write false to make this task self-checked.");
  if (key === "test" || key === "setup") return text === "" || text === "false" ? false : text;
  if (key === "memory") return text;
  const dollars = Number(text.replace(/^\$/, ""));
  if (dollars > 0) return dollars;
  throw new Error(`The budget must be a number of dollars, such as 20; got "${text}".`);
}
