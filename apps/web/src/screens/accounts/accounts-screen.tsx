import type { ReactNode } from "react";
import { useAccounts } from "../../api/accounts.ts";
import { useRole } from "../../api/caller.ts";
import { useTitle } from "../../shell/title.ts";
import { Problem } from "../../ui/problem.tsx";
import { AccountForm } from "./account-form.tsx";
import { AccountRow } from "./account-row.tsx";
import { Profiles } from "./profiles.tsx";
import { Spending } from "./spending.tsx";

export default function AccountsScreen(): ReactNode {
  useTitle("Accounts");
  const mayChange = useRole("admin");
  const { data: accounts, error } = useAccounts();
  return (
    <div className="stack">
      <h1>Accounts</h1>
      <p className="muted">
        A task with no account bills the daemon's own login. An admin gives a project one in its settings.
      </p>
      <Problem error={error} />
      {accounts && accounts.length > 0 && (
        <ul className="card rows" aria-label="Accounts">
          {accounts.map((account) => (
            <AccountRow key={account.id ?? account.agent} account={account} mayChange={mayChange} />
          ))}
        </ul>
      )}
      <Spending />
      {mayChange && (
        <>
          <h2>Add an account</h2>
          <Profiles />
          <AccountForm />
        </>
      )}
    </div>
  );
}
