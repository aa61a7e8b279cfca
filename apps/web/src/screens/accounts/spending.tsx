import { describeAccount, describeSpent } from "@shonin/core/accounts/wording";
import type { Spent } from "@shonin/core/api/accounts";
import { plural } from "@shonin/core/text/plural";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { accountsKey, accountsRefreshMs, useAccounts } from "../../api/accounts.ts";
import { client } from "../../api/client.ts";
import { projectLabel, useProjects } from "../../api/projects.ts";
import { Problem } from "../../ui/problem.tsx";
import styles from "./accounts.module.css";

export function Spending(): ReactNode {
  const { data: projects = [] } = useProjects();
  const { data, error } = useQuery({
    queryKey: [...accountsKey, "spend"],
    queryFn: client.spend,
    refetchInterval: accountsRefreshMs,
  });
  const { data: known } = useAccounts();
  function nameOf({ id, name }: { id: string | null; name: string }): string {
    const account = id && known?.find((each) => each.id === id);
    return account ? describeAccount(account) : name;
  }
  if (!data?.byAccount.length) return <Problem error={error} />;
  return (
    <>
      <h2>Spend by account</h2>
      <ul className="card rows" aria-label="Spend by account">
        {data.byAccount.map((spent) => (
          <li key={spent.account.name} className={styles.sums}>
            <Sum spent={spent}>{nameOf(spent.account)}</Sum>
          </li>
        ))}
      </ul>
      <h2>Spend by project</h2>
      <ul className="card rows" aria-label="Spend by project">
        {data.byProject.map(({ project: { id, name }, accounts, ...spent }) => {
          const project = projects.find((each) => each.id === id);
          return (
            <li key={id} className={styles.sums}>
              <Sum spent={spent}>
                <Link href={`/projects/${id}`}>{project ? projectLabel(project, projects) : name}</Link>
              </Sum>
              {accounts.map((part) => (
                <Sum key={part.account.name} spent={part} isPart>
                  {nameOf(part.account)}
                </Sum>
              ))}
            </li>
          );
        })}
      </ul>
    </>
  );
}

function Sum({
  spent,
  isPart,
  children,
}: {
  spent: Spent;
  isPart?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <div className={isPart ? `${styles.part} muted` : undefined}>
      <span>
        {children} <span className="muted">· {plural(spent.tasks, "task")}</span>
      </span>
      <span>{describeSpent(spent)}</span>
    </div>
  );
}
