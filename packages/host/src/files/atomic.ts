import { writeFile } from "node:fs/promises";
import replaceFile from "write-file-atomic";

/**
 * A reader, or a crash, finds the old text or the new one and never a part. The folder must exist.
 * A symlink is followed. Without `mode`, a file that is there keeps its own.
 */
export function writeFileAtomic(path: string, text: string | Buffer, mode?: number): Promise<void> {
  // The library writes once, and on a full disk would take a short write for the whole text.
  return replaceFile(path, "", { mode, tmpfileCreated: (draft) => writeFile(draft, text) });
}
