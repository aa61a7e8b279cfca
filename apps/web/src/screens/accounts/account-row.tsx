import {
  describeAccount,
  describeOrigin,
  describeSource,
  describeWindow,
} from "@shonin/core/accounts/wording";
import type { Account } from "@shonin/core/api/accounts";
import { type ReactNode, useState } from "react";
import { refreshAccounts } from "../../api/accounts.ts";
import { useAction } from "../../api/action.ts";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/problem.tsx";
import { Ago } from "../../ui/time.tsx";
import { AccountForm } from "./account-form.tsx";
import styles from "./accounts.module.css";

export function AccountRow({ account, mayChange }: { account: Account; mayChange: boolean }): ReactNode {
  const { id, label, agent, running, concurrency, limitedUntil, windows } = account;
  const [isEditing, setEditing] = useState(false);
  return (
    <li className={styles.row}>
      <div>
        <strong>{label}</strong> <span className="badge">{agent}</span>{" "}
        {id && <code className="muted">{id} </code>}
        {limitedUntil && (
          <span className="badge" data-tone="attention">
            usage limit
          </span>
        )}
        <p className="muted">
          {id === null ? describeSource(account) : describeOrigin(account)} ·{" "}
          {concurrency === null ? running : `${running} of ${concurrency}`} running
        </p>
        {account.variables.length > 0 && (
          <p className="muted">
            <code>{account.variables.join(", ")}</code>
          </p>
        )}
        {limitedUntil && <p>Its tasks wait until {new Date(limitedUntil).toLocaleString()}.</p>}
        {windows.map((window) => (
          <p key={window.name}>
            {describeWindow(window)}{" "}
            <span className="muted">
              · last seen <Ago at={window.seenAt} />
            </span>
          </p>
        ))}
      </div>
      {id !== null && mayChange && (
        <>
          <button
            type="button"
            className="button"
            aria-expanded={isEditing}
            onClick={() => setEditing(!isEditing)}
          >
            {isEditing ? "Cancel" : "Edit"}
            <span className="visually-hidden"> {describeAccount(account)}</span>
          </button>
          <Remove id={id} name={describeAccount(account)} />
          {isEditing && <AccountForm account={account} onSaved={() => setEditing(false)} />}
        </>
      )}
    </li>
  );
}

function Remove({ id, name }: { id: string; name: string }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const remove = useAction({
    mutationFn: () => client.removeAccount(id),
    onSuccess: refreshAccounts,
    onSettled: () => setAsking(false),
  });
  return (
    <>
      <button type="button" className="button" aria-expanded={isAsking} onClick={() => setAsking(!isAsking)}>
        {isAsking ? "Keep it" : "Remove"}
        <span className="visually-hidden"> {name}</span>
      </button>
      {isAsking && (
        <button type="button" className="button primary" onClick={() => remove.mutate()}>
          Remove for good
        </button>
      )}
      <Problem error={remove.error} />
    </>
  );
}
