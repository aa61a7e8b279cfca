import { type AccountAgent, accountAgents } from "@shonin/core/accounts/agents";
import type { CreateAccount } from "@shonin/core/api/accounts";
import { useMutation } from "@tanstack/react-query";
import type { InputHTMLAttributes, ReactNode } from "react";
import { refreshAccounts } from "../../api/accounts.ts";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/problem.tsx";
import styles from "./accounts.module.css";

export function AddAccount(): ReactNode {
  const add = useMutation({
    mutationFn: async (form: HTMLFormElement) => {
      await client.createAccount(readForm(new FormData(form)));
      form.reset();
    },
    onSuccess: refreshAccounts,
  });
  return (
    <form
      className={`card ${styles.form}`}
      onSubmit={(event) => {
        event.preventDefault();
        if (!add.isPending) add.mutate(event.currentTarget);
      }}
    >
      <Field name="label" label="Label" />
      <div className="labelled">
        <label htmlFor="account-agent">Agent</label>
        <select id="account-agent" name="agent" className="field">
          {accountAgents.map((agent) => (
            <option key={agent}>{agent}</option>
          ))}
        </select>
      </div>
      <Field name="concurrency" label="Agents at once" inputMode="numeric" defaultValue="2" />
      <Field name="folder" label="Configuration folder" />
      <Field name="variable" label="Or a variable" placeholder="ANTHROPIC_API_KEY" />
      <Field name="value" label="Its value, never shown again" type="password" autoComplete="new-password" />
      <div>
        <button type="submit" className="button primary">
          Add account
        </button>
      </div>
      <Problem error={add.error} />
    </form>
  );
}

function Field({ label, ...input }: { label: string } & InputHTMLAttributes<HTMLInputElement>): ReactNode {
  const id = `account-${input.name}`;
  return (
    <div className="labelled">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        className="field"
        autoCapitalize="off"
        autoComplete="off"
        spellCheck={false}
        {...input}
      />
    </div>
  );
}

function readForm(form: FormData): CreateAccount {
  const read = (name: string): string => String(form.get(name)).trim();
  if (read("value") && !read("variable")) throw new Error("Name the variable that this value belongs to.");
  return {
    label: read("label"),
    agent: read("agent") as AccountAgent,
    concurrency: Number(read("concurrency")),
    folder: read("folder") || null,
    variables: read("variable") ? { [read("variable")]: read("value") } : {},
  };
}
