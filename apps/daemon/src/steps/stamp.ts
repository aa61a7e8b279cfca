import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { writeFileAtomic } from "@shonin/host/files/atomic";

/** What setup last ran with in a folder. It is cleared before setup and written after, so a crash runs it again. */
export type Stamp = {
  read(): Promise<string | null>;
  clear(): Promise<void>;
  write(value: string): Promise<void>;
};

export function setupStamp(root: string, folder: "agent" | "check"): Stamp {
  const path = join(root, `${folder}.setup`);
  return {
    read: () => readFile(path, "utf8").catch(() => null),
    clear: () => rm(path, { force: true }),
    write: (value) => writeFileAtomic(path, value),
  };
}
