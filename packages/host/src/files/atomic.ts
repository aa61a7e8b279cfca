import { randomUUID } from "node:crypto";
import { open, rename, rm } from "node:fs/promises";

/** A reader, or a crash, finds the old text or the new one and never a part. The folder must exist. */
export async function writeFileAtomic(path: string, text: string, mode?: number): Promise<void> {
  const draft = `${path}.${randomUUID()}.tmp`;
  const file = await open(draft, "wx", mode);
  try {
    await file.writeFile(text);
    await file.sync();
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  } finally {
    await file.close();
  }
}
