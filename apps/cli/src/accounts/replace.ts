import type { Client } from "@shonin/client/client";
import { defaultLabel } from "@shonin/core/accounts/key";
import { describeAccount } from "@shonin/core/accounts/wording";
import type { Task } from "@shonin/core/api/task";
import { callerIs } from "../caller.ts";
import { ask, canAsk, discardTypeahead } from "../terminal/ask.ts";
import { table } from "../terminal/layout.ts";
import { say } from "../terminal/output.ts";
import { bold } from "../terminal/style.ts";

/** The account that is to pay from now on, if the task's own has been removed. */
export async function replaceRemovedAccount(client: Client, task: Task): Promise<string | undefined> {
  const { account, agent } = task.settings;
  if (!account) return undefined;
  const { items } = await client.listAccounts();
  if (items.some(({ id }) => id === account)) return undefined;
  const removed = `The account of task ${task.id} has been removed.`;
  if (!callerIs("approver")) throw new Error(`${removed} Ask an approver to reply, and to choose another.`);
  const others: [name: string, description: string][] = [
    [defaultLabel, "the daemon's own login"],
    ...items.flatMap((each): [string, string][] =>
      each.id && each.agent === agent ? [[each.id, describeAccount(each)]] : [],
    ),
  ];
  if (!canAsk()) {
    const rows = others.map(([name, description]) => [`--account ${name}`, description]);
    throw new Error(
      [`${removed} Nothing was changed. Reply again with one of these:`, ...table(rows, "  ")].join("\n"),
    );
  }
  say(
    removed,
    ...table(
      others.map(([, description], index) => [String(index + 1), description]),
      "  ",
    ),
  );
  await discardTypeahead();
  while (true) {
    const answer = await ask(bold("Which pays from now on? Its number:"));
    if (answer === null) throw new Error("No account was chosen, so nothing was sent.");
    const [name] = others[Number(answer) - 1] ?? [];
    if (name) return name;
  }
}
