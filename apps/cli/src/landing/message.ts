import { UsageError } from "../exit.ts";
import { git } from "../repository/git.ts";
import { openEditor } from "../terminal/editor.ts";

/** Opens a commit message in the editor that git would use. */
export async function editMessage(root: string | null, message: string): Promise<string> {
  const editor = await git(root ?? ".", ["var", "GIT_EDITOR"]);
  const { text, hasFailed, discard } = await openEditor(editor, "COMMIT_EDITMSG", message);
  await discard();
  if (hasFailed) throw new Error(`The editor (${editor}) failed, so nothing was merged.`);
  if (text === "") throw new UsageError("The message is blank, so nothing was merged.");
  return text;
}
