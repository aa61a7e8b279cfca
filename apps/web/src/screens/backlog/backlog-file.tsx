import type { BacklogItem } from "@shonin/core/api/backlog";
import type { Project } from "@shonin/core/api/responses";
import { isFree } from "@shonin/core/backlog/choose";
import { describeProgress } from "@shonin/core/backlog/wording";
import { inert } from "@shonin/core/text/clean";
import type { ReactNode } from "react";
import { useRole } from "../../api/caller.ts";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/problem.tsx";
import styles from "./backlog.module.css";
import { ItemRow } from "./item-row.tsx";
import { useRequest } from "./use-request.ts";

type Props = { project: Project; file: string; items: BacklogItem[]; onChange: () => Promise<unknown> };

export function BacklogFile({ project, file, items, onChange }: Props): ReactNode {
  const mayStart = useRole("member");
  const { send, error, isPending } = useRequest(onChange);
  if (items.length === 0) return null;
  const free = items.filter(isFree).length;
  const unmerged = new Set(items.flatMap(({ task }) => task?.id ?? []));
  return (
    <section className="labelled" aria-busy={isPending}>
      <div className={styles.top}>
        <h2>{inert(file)}</h2>
        <span className="muted" role="status">
          {isPending ? "Starting…" : describeProgress(items)}
        </span>
        {mayStart && free > 1 && (
          <button
            type="button"
            className="button primary"
            onClick={() => send(() => client.startBacklog(project.id, { file, all: true }))}
          >
            Start all {free} in order<span className="visually-hidden"> ({file})</span>
          </button>
        )}
      </div>
      <Problem error={error} />
      <ul className="card rows">
        {items.map((item) => (
          <ItemRow
            key={`${item.nth} ${item.text}`}
            project={project}
            item={item}
            isBehindAnother={unmerged.has(item.task?.after ?? "")}
            onChange={onChange}
          />
        ))}
      </ul>
    </section>
  );
}
