import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { writeFileAtomic } from "@shonin/host/files/atomic";

/** A fact about a task's folders, kept beside them. */
export type Stamp = {
  read(): Promise<string | null>;
  clear(): Promise<void>;
  write(value: string): Promise<void>;
};

/** What setup last ran with in a folder. It is cleared before setup and written after, so a crash runs it again. */
export function setupStamp(root: string, folder: "agent" | "check"): Stamp {
  return stampAt(join(root, `${folder}.setup`));
}

/** The snapshots that the agent's folder was made from or has given. */
export function lineageStamp(root: string): Stamp {
  return stampAt(join(root, "agent.lineage"));
}

/** What the pictures of the base were taken with. */
export function baseShotsStamp(root: string): Stamp {
  return stampAt(join(root, "base.shots"));
}

function stampAt(path: string): Stamp {
  return {
    read: () => readFile(path, "utf8").catch(() => null),
    clear: () => rm(path, { force: true }),
    write: (value) => writeFileAtomic(path, value),
  };
}
