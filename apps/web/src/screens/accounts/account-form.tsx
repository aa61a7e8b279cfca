import { type AccountAgent, accountAgents } from "@shonin/core/accounts/agents";
import type { Account } from "@shonin/core/api/accounts";
import { type ReactNode, useId, useState } from "react";
import { refreshAccounts } from "../../api/accounts.ts";
import { useAction } from "../../api/action.ts";
import { client } from "../../api/client.ts";
import { Field } from "../../ui/field.tsx";
import { Problem } from "../../ui/problem.tsx";
import styles from "./accounts.module.css";

type Props = { account?: Account; onSaved?: () => void };

/** Adds an account, or changes the one that it is given. */
export function AccountForm({ account, onSaved }: Props): ReactNode {
  const agentId = useId();
  const blankRows = account ? 0 : 1;
  const [rows, setRows] = useState(blankRows);
  const [unset, setUnset] = useState<string[]>([]);
  const save = useAction({
    mutationFn: async (form: HTMLFormElement) => {
      const data = new FormData(form);
      const body = readForm(data, account?.variables ?? []);
      await (account?.id
        ? client.updateAccount(account.id, {
            ...body,
            unset: unset.filter((name) => !(name in body.variables)),
          })
        : client.createAccount({ ...body, agent: data.get("agent") as AccountAgent }));
      form.reset();
      setRows(blankRows);
      await refreshAccounts();
    },
    onSuccess: onSaved,
  });
  return (
    <form
      className={`card ${styles.form}`}
      aria-label={account ? `Edit ${account.label}` : "Add an account"}
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate(event.currentTarget);
      }}
    >
      <Field name="label" label="Label" defaultValue={account?.label} />
      <div className="labelled">
        <label htmlFor={agentId}>Agent</label>
        <select
          id={agentId}
          name="agent"
          className="field"
          defaultValue={account?.agent}
          disabled={Boolean(account)}
        >
          {accountAgents.map((agent) => (
            <option key={agent}>{agent}</option>
          ))}
        </select>
      </div>
      <Field
        name="concurrency"
        label="Agents at once"
        inputMode="numeric"
        defaultValue={account?.concurrency ?? 2}
      />
      <div className={styles.whole}>
        <Field
          name="folder"
          label="Configuration folder, if the login is in one"
          defaultValue={account?.folder ?? ""}
        />
      </div>
      {account?.variables
        .filter((name) => !unset.includes(name))
        .map((name) => (
          <div key={name} className={styles.variable}>
            <input type="hidden" name="variable" value={name} />
            <Field
              name="value"
              label={name}
              type="password"
              autoComplete="new-password"
              placeholder="Blank keeps its value"
            />
            <button
              type="button"
              className="button quiet"
              aria-label={`Remove ${name}`}
              onClick={() => setUnset([...unset, name])}
            >
              Remove
            </button>
          </div>
        ))}
      {Array.from({ length: rows }, (_, index) => (
        <div key={index} className={styles.variable}>
          <Field
            name="variable"
            label="Variable"
            placeholder={index === 0 && !account ? "ANTHROPIC_API_KEY" : undefined}
          />
          <Field
            name="value"
            label="Its value, never shown again"
            type="password"
            autoComplete="new-password"
          />
        </div>
      ))}
      <div className={styles.variable}>
        <button type="submit" className="button primary">
          {account ? "Save account" : "Add account"}
        </button>
        <button type="button" className="button" onClick={() => setRows(rows + 1)}>
          Another variable
        </button>
      </div>
      <Problem error={save.error} />
    </form>
  );
}

type Fields = {
  label: string;
  concurrency: number;
  folder: string | null;
  variables: Record<string, string>;
};

function readForm(form: FormData, saved: string[]): Fields {
  const read = (name: string): string[] => form.getAll(name).map((each) => String(each).trim());
  const [[label = ""], [steps = ""], [folder], values] = [
    read("label"),
    read("concurrency"),
    read("folder"),
    read("value"),
  ];
  if (!/^\d+$/.test(steps))
    throw new Error(`Agents at once must be a whole number, 1 or more; got "${steps}".`);
  const variables = new Map<string, string>();
  for (const [index, name] of read("variable").entries()) {
    const value = values[index] ?? "";
    if (value === "" && (name === "" || saved.includes(name))) continue;
    if (name === "") throw new Error("Name the variable that each value belongs to.");
    if (value === "") throw new Error("Give each variable a value, or clear its name.");
    if (variables.has(name)) throw new Error("A variable is given twice. Clear one of them.");
    variables.set(name, value);
  }
  return {
    label,
    concurrency: Number(steps),
    folder: folder || null,
    variables: Object.fromEntries(variables),
  };
}
