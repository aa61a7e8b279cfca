import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";

/** A process's arguments, joined by spaces. Empty once it is gone. */
export async function commandLine(pid: number): Promise<string> {
  const reading =
    process.platform === "linux"
      ? readFile(`/proc/${pid}/cmdline`, "utf8")
      : promisify(execFile)("/bin/ps", ["-ww", "-p", `${pid}`, "-o", "command="]).then(
          ({ stdout }) => stdout,
        );
  return (await reading.catch(() => "")).replaceAll("\0", " ").trim();
}
