import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { mayDecide } from "../caller.ts";
import { refuseInsideStep } from "../step.ts";
import { ask, confirm, discardTypeahead } from "../terminal/ask.ts";
import { chooseByKey } from "../terminal/key.ts";
import { say } from "../terminal/output.ts";
import { bold } from "../terminal/style.ts";
import { patchLines, readPatch } from "../views/patch.ts";
import { short } from "../views/settings.ts";

export type Asking = { signal: AbortSignal; leave: "detach" | "quit" };

/** Asks about a commit that is parked for `evidence`. False leaves it parked. */
export async function reviewFindings(
  client: Client,
  task: Task,
  { signal, leave }: Asking,
): Promise<boolean> {
  const { id } = task;
  const commit = task.commit ?? "";
  const withheld = [
    ...(mayDecide("accept", task) ? [] : ["accept"]),
    ...(mayDecide("reply", task) ? [] : ["send back", "cancel"]),
  ];
  const choices = (["accept", "send back", "view the diff", "cancel", leave] as const).filter(
    (choice) => !withheld.includes(choice),
  );
  const question = withheld.length === 0 ? `Accept ${short(commit)}?` : "Waiting for an approver.";
  while (true) {
    const choice = await chooseByKey(question, choices, signal);
    if (choice === null || choice === leave) return false;
    if (choice === "accept") {
      refuseInsideStep("accept a finding");
      await client.accept(id, commit);
      return true;
    }
    // Every other question ends with Enter, which a hand adds here too.
    await discardTypeahead();
    if (choice === "send back") {
      const text = await ask(bold("What should change?"), signal);
      if (!text) continue;
      await client.reply(id, { text, parkId: task.parked?.id });
      return true;
    }
    if (choice === "view the diff") {
      say("", patchLines(await readPatch(await client.diff(id, commit))).join("\n"), "");
    } else if (await confirm("Cancel the task for good?", false, signal)) {
      await client.cancel(id);
      return true;
    }
  }
}
