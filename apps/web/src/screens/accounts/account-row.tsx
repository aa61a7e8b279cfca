import { describeSource, describeWindow } from "@shonin/core/accounts/wording";
import type { Account } from "@shonin/core/api/accounts";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { refreshAccounts } from "../../api/accounts.ts";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/problem.tsx";
import { Ago } from "../../ui/time.tsx";
import styles from "./accounts.module.css";

export function AccountRow({ account, mayChange }: { account: Account; mayChange: boolean }): ReactNode {
  const { id, label, agent, running, concurrency, limitedUntil, windows } = account;
  return (
    <li className={styles.row}>
      <div>
        <strong>{label}</strong> <span className="badge">{agent}</span>{" "}
        {limitedUntil && (
          <span className="badge" data-tone="attention">
            usage limit
          </span>
        )}
        <p className="muted">
          {id && <code>{id} · </code>}
          {describeSource(account)} · {concurrency === null ? running : `${running} of ${concurrency}`}{" "}
          running
        </p>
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
      {id !== null && mayChange && <Remove id={id} label={label} />}
    </li>
  );
}

function Remove({ id, label }: { id: string; label: string }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const remove = useMutation({
    mutationFn: () => client.removeAccount(id),
    onSuccess: refreshAccounts,
    onSettled: () => setAsking(false),
  });
  return (
    <>
      <button type="button" className="button" aria-expanded={isAsking} onClick={() => setAsking(!isAsking)}>
        {isAsking ? "Keep it" : "Remove"}
        <span className="visually-hidden">
          {" "}
          ({label}, {id})
        </span>
      </button>
      {isAsking && (
        // It appears under the pointer, where the second half of a double click would land.
        <button
          type="button"
          className="button primary"
          onClick={({ detail }) => detail < 2 && remove.mutate()}
        >
          Remove for good
        </button>
      )}
      <Problem error={remove.error} />
    </>
  );
}
