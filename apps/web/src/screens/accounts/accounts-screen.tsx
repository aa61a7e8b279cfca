import { whyNotRole } from "@shonin/core/people/roles";
import type { ReactNode } from "react";
import { useAccounts } from "../../api/accounts.ts";
import { useCaller } from "../../api/caller.ts";
import { useTitle } from "../../shell/title.ts";
import { Problem } from "../../ui/problem.tsx";
import { AccountRow } from "./account-row.tsx";
import { AddAccount } from "./add-account.tsx";
import { Profiles } from "./profiles.tsx";
import { Spending } from "./spending.tsx";

export default function AccountsScreen(): ReactNode {
  useTitle("Accounts");
  const caller = useCaller();
  const { data: accounts, error } = useAccounts();
  if (!caller) return null;
  const refusal = whyNotRole(caller, "admin", "Managing accounts");
  return (
    <div className="stack">
      <h1>Accounts</h1>
      <p className="muted">
        A task with no account bills the daemon's own login. <code>shonin project set --account ID</code>{" "}
        gives a project one.
      </p>
      <Problem error={error} />
      {accounts && accounts.length > 0 && (
        <ul className="card rows" aria-label="Accounts">
          {accounts.map((account) => (
            <AccountRow key={account.id ?? account.agent} account={account} mayChange={refusal === null} />
          ))}
        </ul>
      )}
      <Spending />
      {refusal ? (
        <p className="callout">{refusal}</p>
      ) : (
        <>
          <h2>Add an account</h2>
          <Profiles />
          <AddAccount />
        </>
      )}
    </div>
  );
}
