import type { Task } from "@shonin/core/api/task";
import { type Attempt, listAttempts, whyNotRewind } from "@shonin/core/task/attempts";
import { inert } from "@shonin/core/text/clean";
import { type ReactNode, useId, useRef, useState } from "react";
import { client } from "../../../api/client.ts";
import { useSaved } from "../../../shell/drafts.ts";
import { Problem } from "../../../ui/problem.tsx";
import { Ago } from "../../../ui/time.tsx";
import { useNextAccount } from "../next-account.tsx";
import { useDecision } from "../use-decision.ts";
import { useRefusal } from "../use-refusal.ts";
import { type Range, short } from "./range.ts";
import { TextField } from "./text-field.tsx";

type Props = { task: Task; range: Range; latest: string; show(range: Range): void };

export function RangePicker({
  task,
  range,
  latest,
  lastSeen,
  show,
}: Props & { lastSeen?: string }): ReactNode {
  const id = useId();
  const attempts = listAttempts(task);
  const titles = new Map(attempts.map(({ commit, title }) => [commit, title]));
  for (const commit of [range.commit, range.from])
    if (commit && !titles.has(commit)) titles.set(commit, "Snapshot");
  if (titles.size < 2) return null;
  const options = (except?: string): ReactNode =>
    [...titles]
      .filter(([commit]) => commit !== except)
      .map(([commit, title]) => (
        <option key={commit} value={commit}>
          {`${title} · ${short(commit)}${commit === latest ? " (current)" : ""}`}
        </option>
      ));
  function shortcut(label: string, wanted: Range): ReactNode {
    const isShown = wanted.commit === range.commit && wanted.from === range.from;
    return (
      <button
        key={`${label} ${wanted.from}`}
        type="button"
        className="button"
        aria-pressed={isShown}
        onClick={() => show(isShown ? { commit: latest } : wanted)}
      >
        {label}
      </button>
    );
  }
  return (
    <div className="inline review-range">
      <div>
        <label htmlFor={`${id}from`}>From</label>
        <select
          id={`${id}from`}
          className="field"
          value={range.from ?? ""}
          onChange={({ target }) => show({ ...range, from: target.value })}
        >
          <option value="">The base</option>
          {options(range.commit)}
        </select>
        <label htmlFor={`${id}to`}>To</label>
        <select
          id={`${id}to`}
          className="field"
          value={range.commit}
          onChange={({ target }) => show({ ...range, commit: target.value })}
        >
          {options()}
        </select>
      </div>
      {lastSeen && shortcut("Since I last looked", { commit: latest, from: lastSeen })}
      {task.conflicts.map(({ commit, resolvedIn, onto }) =>
        shortcut(`Resolved conflict with ${inert(onto)} · ${short(resolvedIn)}`, {
          commit: resolvedIn,
          from: commit,
        }),
      )}
    </div>
  );
}

export function Attempts({ task, range, latest, show }: Props): ReactNode {
  const attempts = listAttempts(task);
  const [rewinding, setRewinding] = useState<number | null>(null);
  const heading = useRef<HTMLElement>(null);
  const mayRewind = useRefusal(task, "rewind") === null;
  if (attempts.length < 2) return null;
  function finishRewind(): void {
    setRewinding(null);
    show({ commit: latest });
    heading.current?.focus();
  }
  return (
    <details className="card review-list">
      <summary ref={heading}>Attempts ({attempts.length})</summary>
      <ol>
        {attempts.map((attempt, index) => (
          <li key={index}>
            <div className="inline">
              <b>{attempt.title}</b>
              <code>{short(attempt.commit)}</code>
              {attempt.isCurrent && <span className="badge">current</span>}
              <span className={attempt.hasFailed ? "review-failed" : "muted"}>{attempt.result}</span>
              <span className="muted">
                · <Ago at={attempt.at} />
              </span>
              <span className="inline review-end">
                <button
                  type="button"
                  className="button"
                  aria-label={`View ${attempt.title}, ${short(attempt.commit)}`}
                  aria-pressed={range.commit === attempt.commit && !range.from}
                  onClick={() => show({ commit: attempt.commit })}
                >
                  View
                </button>
                {mayRewind && !attempt.isCurrent && (
                  <button
                    type="button"
                    className="button"
                    aria-label={`Rewind to ${attempt.title}, ${short(attempt.commit)}`}
                    aria-expanded={rewinding === index}
                    onClick={() => setRewinding(rewinding === index ? null : index)}
                  >
                    Rewind…
                  </button>
                )}
              </span>
            </div>
            {rewinding === index && <Rewind task={task} attempt={attempt} onDone={finishRewind} />}
          </li>
        ))}
      </ol>
    </details>
  );
}

function Rewind({ task, attempt, onDone }: { task: Task; attempt: Attempt; onDone(): void }): ReactNode {
  const { decide, error, isPending } = useDecision(task.id);
  const { commit } = attempt;
  const [text, setText] = useSaved(`${task.id}/rewind/${commit}`, "");
  const { isNeeded } = useNextAccount(task);
  const obstacle = isNeeded
    ? "This task's account was removed. Reply with another account first."
    : whyNotRewind(task, commit);
  if (obstacle && !isPending) return <p className="callout">{inert(obstacle)}</p>;
  const words = text.trim() === "" ? undefined : text;
  const withoutWords = task.conflicts.some((conflict) => conflict.commit === commit)
    ? "That snapshot has conflict markers, so the agent resolves them again."
    : "With no words, that snapshot is checked again as it is.";
  async function rewind(): Promise<Task> {
    const rewound = await client.rewind(task.id, { commit, text: words });
    setText("");
    onDone();
    return rewound;
  }
  return (
    <form
      className="stack review-rewind"
      onSubmit={(event) => {
        event.preventDefault();
        decide(rewind);
      }}
    >
      <p>
        The files and the agent's conversation go back to <code>{short(commit)}</code>. Later attempts stay
        readable here, and what they cost stays spent.{" "}
        {task.state === "done" && "The task's verdict no longer stands. "}
        {words ? "The agent goes on from there, with your words." : withoutWords}
      </p>
      <TextField label="Words for the agent (optional)" value={text} onChange={setText} />
      <div className="inline">
        <button type="submit" className="button primary">
          {isPending ? "Rewinding…" : `Yes, rewind to ${short(commit)}`}
        </button>
      </div>
      <Problem error={error} />
    </form>
  );
}
