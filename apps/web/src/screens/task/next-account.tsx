import { defaultLabel } from "@shonin/core/accounts/key";
import { describeAccount } from "@shonin/core/accounts/wording";
import type { Task } from "@shonin/core/api/task";
import type { SettingsPatch } from "@shonin/core/project/settings";
import { type ReactNode, useId } from "react";
import { useAccounts } from "../../api/accounts.ts";
import { useRole } from "../../api/caller.ts";
import { useSaved } from "../../shell/drafts.ts";

type NextAccount = {
  isNeeded: boolean;
  choices: { value: string; label: string }[];
  chosen: string;
  choose(account: string): void;
  /** To go with a reply. Throws if an account is needed and none is chosen. */
  settings(): SettingsPatch | undefined;
};

/** A finished task's account can be removed, and more work then needs another. A merge can park such a task. */
export function useNextAccount({ id, state, settings: { account, agent } }: Task): NextAccount {
  const isAtStake = (state === "done" || state === "needs_human") && account !== null;
  const { data, isFetchedAfterMount } = useAccounts({ isFetched: isAtStake });
  const [saved, choose] = useSaved(`${id}/account`, "");
  const accounts = data ?? [];
  const isNeeded =
    isAtStake && isFetchedAfterMount && data !== undefined && !data.some((each) => each.id === account);
  const choices = [
    { value: defaultLabel, label: "The daemon's own login" },
    ...accounts.flatMap((each) =>
      each.id && each.agent === agent ? [{ value: each.id, label: describeAccount(each) }] : [],
    ),
  ];
  const chosen = choices.some(({ value }) => value === saved) ? saved : "";
  function settings(): SettingsPatch | undefined {
    if (!isNeeded) return undefined;
    if (chosen === "") throw new Error("This task's account was removed. Another must be chosen first.");
    return { account: chosen };
  }
  return { isNeeded, choices, chosen, choose, settings };
}

export function NextAccountField({ task }: { task: Task }): ReactNode {
  const id = useId();
  const { isNeeded, choices, chosen, choose } = useNextAccount(task);
  const mayChoose = useRole("approver");
  if (!isNeeded) return null;
  if (!mayChoose)
    return <p className="callout">This task's account was removed. An approver can go on with another.</p>;
  return (
    <div className="labelled">
      <label htmlFor={id}>This task's account was removed. Which one pays for more work?</label>
      <select id={id} className="field" value={chosen} onChange={({ target }) => choose(target.value)}>
        <option value="">Choose an account</option>
        {choices.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </div>
  );
}
