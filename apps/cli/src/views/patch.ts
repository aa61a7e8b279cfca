import { isUtf8 } from "node:buffer";
import { buffer } from "node:stream/consumers";
import { bold, cyan, dim, red } from "../terminal/style.ts";

/** A patch as text, with bytes that are not UTF-8 spelt out, so that two lines which differ look different. */
export async function readPatch({ body }: Response): Promise<string> {
  const bytes = body ? await buffer(body) : Buffer.alloc(0);
  const text = isUtf8(bytes) ? bytes.toString() : bytes.toString("latin1").replace(/[\x80-\xff]+/g, spell);
  return text.replaceAll("\ufeff", "\\u{feff}");
}

/** Additions are not green: that colour means verified, and a patch may not be. */
export function patchLines(patch: string): string[] {
  if (patch === "") return [];
  let part: "header" | "hunk" | "binary" = "header";
  return patch
    .replace(/\n$/, "")
    .split("\n")
    .flatMap((line) => {
      if (line.startsWith("diff ")) part = "header";
      if (line.startsWith("@@")) part = "hunk";
      if (part === "binary") return [];
      if (part === "header" && line === "GIT binary patch") {
        part = "binary";
        return dim("Binary files differ");
      }
      // Git ends a name that holds a space with a tab.
      if (part === "header") return bold(showEnd(line.replace(/\t$/, ""))) + modeNote(line);
      if (line.startsWith("@@")) return dim(line.trimEnd());
      if (line.startsWith("+")) return cyan(showEnd(line));
      return line.startsWith("-") ? red(showEnd(line)) : line.replace(/\r$/, "");
    });
}

function spell(run: string): string {
  const bytes = Buffer.from(run, "latin1");
  return isUtf8(bytes) ? bytes.toString() : bytes.toString("hex").replace(/../g, "\\x$&");
}

const blanks: Record<string, string> = { " ": "·", "\t": "→", "\r": "^M" };
const modes: Record<string, string> = { 100755: "executable", 120000: "symbolic link", 160000: "submodule" };

function showEnd(line: string): string {
  const end = line.trimEnd().length;
  return line.slice(0, end) + line.slice(end).replace(/[ \t\r]/g, (blank) => blanks[blank] ?? blank);
}

function modeNote(line: string): string {
  const kind = modes[/^(?:[a-z ]+ mode|index \S+) (\d{6})$/.exec(line)?.[1] ?? ""];
  return kind ? dim(` (${kind})`) : "";
}
