import type { Task } from "@shonin/core/api/task";
import { summaryHeading } from "@shonin/core/verification/wording";
import type { ReactNode } from "react";
import { Markdown } from "../../../ui/markdown.tsx";

/** The agent's summary, and what it said of each conflict that it resolved. */
export function AgentWords({ summary, conflicts }: Pick<Task, "summary" | "conflicts">): ReactNode {
  const resolutions = conflicts.filter((conflict) => conflict.summary && conflict.summary !== summary);
  if (!summary && resolutions.length === 0) return null;
  return (
    <section className="words" aria-label="The agent's summary">
      <h3 className="muted">{summaryHeading}</h3>
      {summary && <Markdown text={summary} />}
      {resolutions.map(({ commit, onto, resolvedIn, summary }) => (
        <div key={commit}>
          <p className="muted">
            On resolving the conflicts with {onto} in <code>{resolvedIn.slice(0, 7)}</code>:
          </p>
          <Markdown text={summary ?? ""} />
        </div>
      ))}
    </section>
  );
}
