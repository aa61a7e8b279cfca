import type { Client } from "@shonin/client/client";
import { nameAccount } from "@shonin/core/accounts/wording";
import { UsageError } from "../exit.ts";
import { ask, canAsk, confirm, discardTypeahead } from "../terminal/ask.ts";
import { say } from "../terminal/output.ts";
import { profileLines } from "../views/accounts.ts";

const byHand = "shonin account add LABEL --folder DIR, or --variable NAME";

export async function offerProfiles(client: Client): Promise<void> {
  const { items: profiles } = await client.listProfiles();
  if (profiles.length === 0)
    throw new UsageError(`No new profile is in the daemon's home. Name one: ${byHand}`);
  if (!canAsk())
    throw new UsageError([`With no terminal, name it: ${byHand}`, ...profileLines(profiles)].join("\n"));

  await discardTypeahead();
  for (const { agent, folder, label: suggested } of profiles) {
    if (!(await confirm(`Add ${folder} as an account for ${agent}?`, true))) continue;
    const label = await ask(`Its label [${suggested}]:`);
    if (label === null) return;
    const account = await client.createAccount({ agent, folder, label: label || suggested });
    say(`Added ${nameAccount(account)}.`, `Bill a project to it: shonin project set --account ${account.id}`);
  }
}
