import { spawnSync } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The file stays until it is discarded, so that text which could not be used is not lost. */
type Edited = { text: string; hasFailed: boolean; file: string; discard(): Promise<void> };

/** `editor` is a shell command, and may have arguments. Editors choose their mode by the file's `name`. */
export async function openEditor(editor: string, name: string, text: string): Promise<Edited> {
  const folder = await mkdtemp(join(tmpdir(), "shonin-edit-"));
  const file = join(folder, name);
  await writeFile(file, `${text}\n`);
  // Blocking keeps progress off the editor's screen. Its stdout is our stderr, since ours may be a pipe.
  const { status } = spawnSync("sh", ["-c", `${editor} "$@"`, editor, file], { stdio: [0, 2, 2] });
  const saved = await readFile(file).catch(() => undefined);
  return {
    text: new TextDecoder().decode(saved).trim(),
    hasFailed: status !== 0,
    file,
    discard: () => rm(folder, { recursive: true, force: true }),
  };
}
