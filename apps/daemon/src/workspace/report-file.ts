import { lstat, readFile, realpath, rm } from "node:fs/promises";
import { join, sep } from "node:path";

const maxBytes = 32 * 2 ** 20;

export type ReportFile = {
  /** One that was committed, or that setup made, must not pass for this run's. */
  remove(): Promise<void>;
  read(): Promise<string | null>;
};

/** A file that a command leaves for the server. The command decides what is there, so no link may lead out of the folder. */
export function reportFile(folder: string, path: string | null): ReportFile {
  async function find(): Promise<string | null> {
    if (path === null) return null;
    const real = await realpath(join(folder, path)).catch(() => null);
    return real?.startsWith((await realpath(folder)) + sep) && (await lstat(real)).isFile() ? real : null;
  }

  return {
    async remove() {
      const found = await find();
      if (found) await rm(found, { force: true });
    },
    async read() {
      const found = await find();
      return found && (await lstat(found)).size <= maxBytes
        ? readFile(found, "utf8").catch(() => null)
        : null;
    },
  };
}
