import { type AccountAgent, accountAgents } from "@shonin/core/accounts/agents";
import { defaultLabel } from "@shonin/core/accounts/key";
import { describeAccount } from "@shonin/core/accounts/wording";
import type { SettingsPatch } from "@shonin/core/project/settings";
import type { ReactNode } from "react";
import { useAccounts } from "../../api/accounts.ts";

type Props = { value: string; onChange(value: string): void };

/** An account belongs to one agent, so they are one choice. Its value is `AGENT/ACCOUNT`, or empty. */
export function AgentField({ value, onChange }: Props): ReactNode {
  const { data: accounts = [], isFetched } = useAccounts();
  // Any other ACP agent needs an `agentCommand`, which the project's settings give.
  const choices = [
    ...accountAgents
      .filter((agent) => agent !== "acp")
      .map((agent) => ({ key: `${agent}/${defaultLabel}`, label: `${agent}, default account` })),
    ...accounts.flatMap((each) =>
      each.id === null
        ? []
        : [{ key: `${each.agent}/${each.id}`, label: `${each.agent}, ${describeAccount(each)}` }],
    ),
  ];
  const isMissing = value !== "" && !choices.some(({ key }) => key === value);
  return (
    <div className="labelled">
      <label htmlFor="agent">Agent and account</label>
      <select id="agent" className="field" value={value} onChange={({ target }) => onChange(target.value)}>
        <option value="">As the project says</option>
        {choices.map(({ key, label }) => (
          <option key={key} value={key}>
            {label}
          </option>
        ))}
        {isMissing && <option value={value}>{isFetched ? "An account that was removed" : "…"}</option>}
      </select>
    </div>
  );
}

export function settingsFor(value: string): SettingsPatch | undefined {
  const [agent, account] = value.split("/");
  return account ? { agent: agent as AccountAgent, account } : undefined;
}
