import type { Denial, Task } from "@shonin/core/api/task";
import { describeCall, openDenials, withGrants } from "@shonin/core/task/denials";
import { inert } from "@shonin/core/text/clean";
import type { ReactNode } from "react";
import { useRole } from "../../../api/caller.ts";
import { client } from "../../../api/client.ts";
import { Problem } from "../../../ui/problem.tsx";
import { useNextAccount } from "../next-account.tsx";
import { useDecision } from "../use-decision.ts";

/** The calls that the agent was denied, each with a button that allows it and goes on. */
export function Denials({ task }: { task: Task }): ReactNode {
  const { decide, error } = useDecision(task.id);
  const mayAllow = useRole("approver");
  const account = useNextAccount(task);
  const denials = openDenials(task);
  if (denials.length === 0) return null;
  const isAtGate = task.state === "awaiting_approval";

  function allow(chosen: Denial[]): void {
    const grants = chosen.map(({ grant }) => grant);
    const settings = withGrants(task.settings, grants);
    const note = `These are now allowed, so use them and plan again: ${grants.map(({ entry }) => entry).join(", ")}`;
    decide(() =>
      isAtGate
        ? client.revise(task.id, note, { planHash: task.plan?.hash, settings })
        : client.reply(task.id, {
            settings: { ...settings, ...account.settings() },
            parkId: task.parked?.id,
          }),
    );
  }

  return (
    <section className="stack denials" aria-label="Denied calls">
      <h3>The agent was denied these calls</h3>
      {denials.map((denial) => (
        <div key={`${denial.grant.setting} ${denial.grant.entry}`} className="inline">
          <code>{inert(describeCall(denial))}</code>
          {mayAllow && (
            <button type="button" className="button further" onClick={() => allow([denial])}>
              <span>
                Allow <code>{inert(denial.grant.entry)}</code>
              </span>
            </button>
          )}
        </div>
      ))}
      <div className="inline">
        {mayAllow && denials.length > 1 && (
          <button type="button" className="button" onClick={() => allow(denials)}>
            Allow all
          </button>
        )}
        <span className="muted">
          {mayAllow
            ? `Allowing holds for this task, and the agent ${isAtGate ? "plans again" : "goes back to work"}.`
            : "An approver can allow them."}
        </span>
      </div>
      <Problem error={error} />
    </section>
  );
}
