import { describeOrigin, describeSource, describeSpent, describeWindow } from "@shonin/core/accounts/wording";
import type { Account, Profile, Spend } from "@shonin/core/api/accounts";
import { plural } from "@shonin/core/text/plural";
import { table } from "../terminal/layout.ts";
import { bold, dim, yellow } from "../terminal/style.ts";
import { ago } from "./time.ts";

export function accountLines(account: Account): string[] {
  const { id, label, agent, running, concurrency, limitedUntil, windows } = account;
  const load = concurrency === null ? `${running} running` : `${running} of ${concurrency} running`;
  return [
    `${bold(label)} ${dim([id, agent, load].filter(Boolean).join(" · "))}`,
    ...(id === null ? [`  ${describeSource(account)}`] : [`  ${describeOrigin(account)}`]),
    ...(account.variables.length > 0 ? [`  with ${account.variables.join(", ")}`] : []),
    ...(limitedUntil
      ? [yellow(`  At its usage limit. Its tasks wait until ${new Date(limitedUntil).toLocaleString()}.`)]
      : []),
    ...windows.map((window) => `  ${describeWindow(window)} ${dim(`(last seen ${ago(window.seenAt)})`)}`),
  ];
}

/** For a pipe. */
export function accountRow(account: Account): string[] {
  const { id, label, agent, limitedUntil, windows } = account;
  const seen = windows.map((window) => `${describeWindow(window)} (last seen ${window.seenAt})`);
  return [
    [
      id ?? label,
      label,
      agent,
      describeSource(account),
      limitedUntil ?? "",
      seen.join("; "),
      describeOrigin(account),
    ].join("\t"),
  ];
}

export function profileLines(profiles: Profile[]): string[] {
  const rows = profiles.map(({ agent, folder }) => [agent, folder]);
  return ["Profiles that `shonin account add` offers:", ...table(rows, "  ")];
}

export function spendLines({ byAccount, byProject }: Spend): string[] {
  const row = (name: string, spent: Omit<Spend["byAccount"][number], "account">): string[] => [
    name,
    dim(plural(spent.tasks, "task")),
    describeSpent(spent),
  ];
  const projects = byProject.flatMap(({ project, accounts, ...spent }) => [
    row(`${project.name} ${dim(`(${project.id})`)}`, spent),
    ...accounts.map((part) => row(`  ${part.account.name}`, part)),
  ]);
  const accounts = byAccount.map((spent) => row(spent.account.name, spent));
  return [bold("By account"), ...table(accounts, "  "), "", bold("By project"), ...table(projects, "  ")];
}
