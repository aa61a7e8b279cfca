import type { Task } from "@shonin/core/api/task";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useSearchParams } from "wouter";
import { ChangesTab } from "./changes.tsx";
import { PlanTab } from "./plan.tsx";
import { ReceiptTab } from "./receipt.tsx";
import { ScreenshotsTab } from "./screenshots.tsx";
import { TestsTab } from "./tests.tsx";
import { TranscriptTab } from "./transcript.tsx";
import "./tabs.css";

type Tab = { id: string; label: string; Panel(props: { task: Task }): ReactNode };

const planTab: Tab = { id: "plan", label: "Plan", Panel: PlanTab };
const transcriptTab: Tab = { id: "transcript", label: "Transcript", Panel: TranscriptTab };
const allTabs: Tab[] = [
  planTab,
  transcriptTab,
  { id: "tests", label: "Tests", Panel: TestsTab },
  { id: "screenshots", label: "Screenshots", Panel: ScreenshotsTab },
  { id: "changes", label: "Changes", Panel: ChangesTab },
  { id: "receipt", label: "Receipt", Panel: ReceiptTab },
];

export function Tabs({ task }: { task: Task }): ReactNode {
  const [search, setSearch] = useSearchParams();
  // Chosen once, so that a task which finishes does not take the transcript from its reader.
  const [first] = useState(firstTab(task));
  const tabs =
    task.kind === "question"
      ? [transcriptTab]
      : allTabs.filter(({ id }) => id !== "screenshots" || task.settings.preview || task.preview);
  const current = tabs.find(({ id }) => id === (search.get("tab") ?? first)) ?? tabs[0] ?? planTab;
  const select = ({ id }: Tab): void => setSearch({ tab: id }, { replace: true });

  function move(event: KeyboardEvent): void {
    const index = tabs.indexOf(current);
    const targets: Record<string, number> = {
      ArrowLeft: index - 1,
      ArrowRight: (index + 1) % tabs.length,
      Home: 0,
      End: -1,
    };
    const target = targets[event.key];
    const next = target === undefined || event.altKey || event.metaKey ? undefined : tabs.at(target);
    if (!next) return;
    event.preventDefault();
    select(next);
    document.getElementById(`tab-${next.id}`)?.focus();
  }

  return (
    <div className="stack">
      <div className="task-tabs" role="tablist" aria-label="About the task" onKeyDown={move}>
        {tabs.map((tab) => (
          <button
            key={tab.id}
            id={`tab-${tab.id}`}
            type="button"
            role="tab"
            aria-selected={tab === current}
            aria-controls="task-panel"
            tabIndex={tab === current ? 0 : -1}
            onClick={() => select(tab)}
          >
            {tab.label}
          </button>
        ))}
      </div>
      <div id="task-panel" role="tabpanel" tabIndex={-1} aria-labelledby={`tab-${current.id}`}>
        <h2 className="visually-hidden">{current.label}</h2>
        <current.Panel task={task} />
      </div>
    </div>
  );
}

function firstTab({ state, parked, preview, commit }: Task): string {
  const hasLayoutFindings = preview?.commit === commit && preview.findings.length > 0;
  if (hasLayoutFindings && (parked?.reason === "evidence" || state === "done")) return "screenshots";
  return state === "done" ? "changes" : "transcript";
}
