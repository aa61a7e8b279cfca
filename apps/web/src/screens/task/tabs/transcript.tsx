import type { Task } from "@shonin/core/api/task";
import { showsTestRuns } from "@shonin/core/verification/read";
import { ArrowDown } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { VList, type VListHandle } from "virtua";
import { Problem } from "../../../ui/problem.tsx";
import { useLog } from "../log/use-log.tsx";
import { TranscriptRow } from "./transcript-row.tsx";
import "./transcript.css";

const nearEnd = 40;
/** A row is invisible until it is measured, which would show as a gap after a resize or a quick scroll. */
const readyBeyondViewPx = 900;
/** Rows wrap anew when a phone turns, which moves the list though nobody scrolled. */
const reflowMs = 500;

export function TranscriptTab({ task }: { task: Task }): ReactNode {
  const log = useLog();
  const showsRuns = showsTestRuns(task);
  const rows = useMemo(
    () => (showsRuns ? log.rows : log.rows.filter((row) => !row.isTestRun)),
    [log.rows, showsRuns],
  );
  const list = useRef<VListHandle>(null);
  const resizedAt = useRef(0);
  const lastOffset = useRef(0);
  const [isFollowing, setFollowing] = useState(true);
  // Held here, because a row that scrolls out of view loses its own state.
  const [opened, setOpened] = useState<ReadonlySet<number>>(new Set());

  const toggle = useCallback((key: number) => {
    setFollowing(false);
    setOpened((keys) => new Set(keys.has(key) ? [...keys].filter((each) => each !== key) : [...keys, key]));
  }, []);

  useEffect(() => {
    if (!isFollowing || rows.length === 0) return;
    const toEnd = (): void => list.current?.scrollToIndex(rows.length - 1, { align: "end" });
    const onResize = (): void => {
      resizedAt.current = Date.now();
      toEnd();
    };
    toEnd();
    addEventListener("resize", onResize);
    return () => removeEventListener("resize", onResize);
  }, [isFollowing, rows]);

  // New rows also put the end out of reach, so only a move upwards stops the following.
  function onScroll(offset: number): void {
    if (!list.current) return;
    if (list.current.scrollSize - list.current.viewportSize - offset < nearEnd) {
      if (offset > lastOffset.current) setFollowing(true);
    } else if (offset < lastOffset.current && Date.now() - resizedAt.current > reflowMs) setFollowing(false);
    lastOffset.current = offset;
  }

  return (
    <div className="stack">
      <Problem error={log.error} />
      <div className="card task-transcript" aria-busy={log.isLoading}>
        {log.isLoading && rows.length === 0 && <p className="nothing">Loading the transcript…</p>}
        <VList
          ref={list}
          data={rows}
          bufferSize={readyBeyondViewPx}
          onScroll={onScroll}
          role="log"
          aria-live="off"
          aria-label="Events"
          tabIndex={0}
        >
          {(row) => <TranscriptRow key={row.key} row={row} isOpen={opened.has(row.key)} onToggle={toggle} />}
        </VList>
        {!isFollowing && (
          <button type="button" className="button latest" onClick={() => setFollowing(true)}>
            <ArrowDown size={14} /> Jump to latest
          </button>
        )}
      </div>
      {!log.isConnected && <p className="muted">The transcript will resume where it stopped.</p>}
    </div>
  );
}
