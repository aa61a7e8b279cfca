import { UsageError } from "../exit.ts";
import { git } from "../repository/git.ts";
import { openEditor } from "../terminal/editor.ts";
import { say } from "../terminal/output.ts";

/** Opens a commit message in the editor that git would use, and sends it. What is written stays until that has worked. */
export async function editMessage<Result>(
  root: string | null,
  message: string,
  send: (edited: string) => Promise<Result>,
): Promise<Result> {
  const editor = await git(root ?? ".", ["var", "GIT_EDITOR"]);
  const { text, hasFailed, file, discard } = await openEditor(editor, "COMMIT_EDITMSG", message);
  try {
    if (hasFailed) throw new Error(`The editor (${editor}) failed, so nothing was merged.`);
    if (text === "") throw new UsageError("The message is blank, so nothing was merged.");
    const result = await send(text);
    await discard();
    return result;
  } catch (error) {
    if (text === "" || text === message.trim()) await discard();
    else say(`Your text is kept in ${file}`);
    throw error;
  }
}
