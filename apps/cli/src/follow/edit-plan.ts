import type { Client } from "@shonin/client/client";
import type { Plan, Task } from "@shonin/core/api/task";
import { openEditor } from "../terminal/editor.ts";
import { say, warn } from "../terminal/output.ts";

/** Makes what the person writes the plan's next revision. Null, with the cause said, if the plan stays. */
export async function editPlan(client: Client, id: string, plan: Plan): Promise<Task | null> {
  const editor = process.env.VISUAL || process.env.EDITOR || "vi";
  const { text, hasFailed, file, discard } = await openEditor(editor, "plan.md", plan.text);
  const sayKept = (): void => say(`Your text is kept in ${file}`);
  const hasWritten = text !== "" && text !== plan.text.trim();
  if (hasFailed) {
    warn(`The editor (${editor}) failed, so the plan stays as it was.`);
    if (hasWritten) sayKept();
    else await discard();
    return null;
  }
  if (text === "") {
    warn("The text is blank, so the plan stays as it was.");
    await discard();
    return null;
  }
  if (!hasWritten) {
    // The file stays: an editor that returned at once may still have it open.
    warn('The plan is unchanged. An editor with a window must be told to wait, as in EDITOR="code --wait".');
    return null;
  }
  const edited = await client.editPlan(id, plan.hash, text).catch((error: unknown) => {
    sayKept();
    throw error;
  });
  await discard();
  return edited;
}
