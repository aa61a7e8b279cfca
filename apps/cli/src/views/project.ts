import { describeAccount } from "@shonin/core/accounts/wording";
import type { Account } from "@shonin/core/api/accounts";
import type { Project, ProjectContents } from "@shonin/core/api/responses";
import { exactDollars } from "@shonin/core/text/dollars";
import { plural } from "@shonin/core/text/plural";
import { table } from "../terminal/layout.ts";
import { bold, dim } from "../terminal/style.ts";

export function projectLines({ id, name, repo, settings }: Project, accounts: Account[]): string[] {
  const rows = Object.entries(settings).map(([key, value]) => [
    dim(key),
    describeValue(key, value, accounts),
  ]);
  return [
    `${bold(name)} ${dim(`${id} · ${repo}`)}`,
    ...(rows.length > 0
      ? table(rows, "  ")
      : ["  No settings of its own: shonin.toml and detection decide."]),
  ];
}

export function removalLines({ id, name, repo }: Project, contents: ProjectContents): string[] {
  const { tasks, undelivered, secrets, webhooks } = contents;
  const taken = [
    tasks > 0 &&
      `${plural(tasks, "task")}, with logs, snapshots, attachments, statistics and their part of each account's spend`,
    undelivered > 0 && `the work of ${plural(undelivered, "cancelled task")}, which may be on no branch`,
    secrets.length > 0 && `${plural(secrets.length, "secret")}: ${secrets.join(", ")}`,
    webhooks > 0 && plural(webhooks, "webhook"),
    "its settings, and the daemon's mirror and folders",
  ];
  return [
    `Removing project ${bold(name)} (${id}) deletes, for good:`,
    ...taken.flatMap((line) => (line ? `  - ${line}` : [])),
    `${repo} stays, with every branch that was delivered.`,
  ];
}

function describeValue(key: string, value: unknown, accounts: Account[]): string {
  if (typeof value === "boolean") return value ? "on" : "off";
  if (key === "budgetUsd" && typeof value === "number") return exactDollars(value);
  const account = key === "account" && value !== null && accounts.find(({ id }) => id === value);
  if (account) return describeAccount(account);
  if (value === null) return "default";
  return typeof value === "string" ? value.replaceAll("\n", "\\n") : JSON.stringify(value);
}
