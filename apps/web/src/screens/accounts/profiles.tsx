import type { Profile } from "@shonin/core/api/accounts";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { accountsKey, refreshAccounts } from "../../api/accounts.ts";
import { useAction } from "../../api/action.ts";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/problem.tsx";
import styles from "./accounts.module.css";

export function Profiles(): ReactNode {
  const { data, error } = useQuery({ queryKey: [...accountsKey, "profiles"], queryFn: client.listProfiles });
  if (!data?.items.length) return <Problem error={error} />;
  return (
    <ul className="card rows" aria-label="Profiles in the daemon's home">
      {data.items.map((profile) => (
        <Offer key={profile.folder} profile={profile} />
      ))}
    </ul>
  );
}

function Offer({ profile }: { profile: Profile }): ReactNode {
  const add = useAction({ mutationFn: () => client.createAccount(profile), onSuccess: refreshAccounts });
  return (
    <li className={styles.row}>
      <div>
        Found <code>{profile.folder}</code> <span className="badge">{profile.agent}</span>
      </div>
      <button type="button" className="button" onClick={() => add.mutate()}>
        Add as “{profile.label}”<span className="visually-hidden"> ({profile.folder})</span>
      </button>
      <Problem error={add.error} />
    </li>
  );
}
