import type { Account, RateWindow, Spent } from "../api/accounts.ts";
import type { Task } from "../api/task.ts";
import { dollars } from "../text/dollars.ts";

const windowNames: Record<string, string> = { five_hour: "5-hour", seven_day: "7-day" };
const statusNames: Record<string, string> = {
  allowed: "within the limit",
  allowed_warning: "near the limit",
  rejected: "limit reached",
};

/** Labels need not be unique, so a label never stands alone. */
export function nameAccount({ id, label, folder }: Pick<Account, "id" | "label" | "folder">): string {
  return `${label} (${folder === null ? id : `${id}, ${folder}`})`;
}

/** Wherever a person picks an account: what tells it from another with the same label. */
export function describeAccount(account: Account): string {
  return account.id === null ? account.label : `${account.label} (${describeOrigin(account)})`;
}

/** Such as "key …7f3a, added by ana on 2030-01-31". */
export function describeOrigin({
  id,
  folder,
  keyEnding,
  createdBy,
  createdAt,
}: Pick<Account, "id" | "folder" | "keyEnding" | "createdBy" | "createdAt">): string {
  const login = [folder, keyEnding && `key …${keyEnding}`].filter(Boolean).join(", ") || id;
  const added = [createdBy && `by ${createdBy}`, createdAt && `on ${createdAt.slice(0, 10)}`].filter(Boolean);
  return [login, added.length > 0 && `added ${added.join(" ")}`].filter(Boolean).join(", ");
}

/** The login is known once an agent has started. Null for the default account until then. */
export function describePayer({ agent, settings }: Pick<Task, "agent" | "settings">): string | null {
  return agent.login ?? (settings.account ? `account ${settings.account}` : null);
}

export function describeSource({ id, folder, variables }: Account): string {
  if (id === null) return "the daemon's own login";
  return [folder, variables.join(", ")].filter(Boolean).join(" with ");
}

export function describeWindow({ name, status, used, resetsAt }: RateWindow): string {
  const facts = [
    status !== null && (statusNames[status] ?? status),
    used !== null && `${Math.round(used * 100)}% used`,
    resetsAt !== null && `reset at ${new Date(resetsAt).toLocaleString()}`,
  ];
  return `${windowNames[name] ?? name.replaceAll("_", " ")} window: ${facts.filter(Boolean).join(", ")}`;
}

/** A subscription's dollars are never added to a bill, and an unknown cost is never shown as zero. */
export function describeSpent({ costUsd, equivalentUsd, unreportedTasks: unreported }: Spent): string {
  const parts = [
    costUsd !== null && dollars(costUsd),
    equivalentUsd !== null && `${dollars(equivalentUsd)} API equivalent, not billed`,
    unreported > 0 && `${unreported} ${unreported === 1 ? "task" : "tasks"} with no reported cost`,
  ];
  return parts.filter(Boolean).join(" · ");
}
