import type { WorkerStatus } from "@shonin/core/api/workers";
import { describeBackend } from "@shonin/core/run/workers";
import { inert } from "@shonin/core/text/clean";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { Ago } from "../../ui/time.tsx";
import styles from "./worker-row.module.css";

const tones = { working: "working", draining: "attention", stopped: "plain", lost: "danger" };

export function WorkerRow({ worker }: { worker: WorkerStatus }): ReactNode {
  const { id, state, steps, concurrency, version, seenAt } = worker;
  return (
    <li className={styles.worker}>
      <div className={styles.line}>
        <strong>{id}</strong>
        <span className="badge" data-tone={tones[state]}>
          {state}
        </span>
      </div>
      <div className={`${styles.line} ${styles.facts} muted`}>
        <span>
          Steps: {steps.length} of {concurrency}
        </span>
        <span>Back end: {describeBackend(worker)}</span>
        <span>Version {version}</span>
        <span>
          Last heartbeat <Ago at={seenAt} />
        </span>
      </div>
      {steps.length > 0 && (
        <ul className={styles.steps} aria-label={`Steps on ${id}`}>
          {steps.map(({ task, step, title }) => (
            <li key={`${task} ${step}`}>
              <span className="muted">{step}</span>
              <Link className="truncated" href={`/tasks/${task}`}>
                {inert(title)}
              </Link>
            </li>
          ))}
        </ul>
      )}
    </li>
  );
}
