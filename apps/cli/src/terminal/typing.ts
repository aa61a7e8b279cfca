import { readFileSync } from "node:fs";
import { createInterface, type Key } from "node:readline";
import { canAsk } from "./ask.ts";
import { columns, widthOf } from "./layout.ts";
import { showInputLine } from "./output.ts";
import { cyan } from "./style.ts";

const pasteMs = 20;

type Listeners = { onLine(text: string): void; onEscape(): void };

/** A job in the background would be stopped as soon as it read a key. */
export function canType(): boolean {
  return canAsk() && process.env.TERM !== "dumb" && isInForeground();
}

/** Lets a person type under the output. Gives the function that stops it, which gives what was not entered. */
export function startTyping({ onLine, onEscape }: Listeners): () => string {
  const { stdin } = process;
  // With no output, readline only edits. The line is drawn here, on one row, so that it can be redrawn.
  const reader = createInterface({ input: stdin, terminal: true, escapeCodeTimeout: 50 });
  const lines: string[] = [];
  let pasteEnd: NodeJS.Timeout | undefined;
  const take = (): string => [...lines.splice(0), reader.line].join("\n").trim();
  const draw = (): void => {
    const pasted = lines.map((line) => `${line}↵`).join("");
    showInputLine(reader.line === "" ? null : fit(pasted + reader.line, pasted.length + reader.cursor));
  };
  const onKey = (_text: string, key: Key): void => {
    if (key.name === "escape") onEscape();
    if (key.ctrl && key.name === "u") lines.length = 0;
    draw();
  };
  reader.on("line", (line) => {
    lines.push(line);
    clearTimeout(pasteEnd);
    pasteEnd = setTimeout(() => {
      // A paste that does not end in a line break is not entered yet.
      if (reader.line === "") onLine(take());
    }, pasteMs);
  });
  reader.on("SIGINT", () => process.emit("SIGINT"));
  reader.on("SIGCONT", () => reader.resume());
  reader.on("close", () => stdin.off("keypress", onKey));
  stdin.on("keypress", onKey);
  return () => {
    clearTimeout(pasteEnd);
    showInputLine(null);
    const unsent = take();
    reader.close();
    return unsent;
  };
}

/** The part of the line around the cursor that one row holds. */
function fit(line: string, cursor: number): { before: string; after: string } {
  const room = Math.min(columns(process.stderr), 500) - 3;
  const cut = (text: string): string[] => [...text.replaceAll("\t", " ")];
  const before = cut(line.slice(Math.max(0, cursor - room), cursor));
  const after = cut(line.slice(cursor, cursor + room));
  while (before.length > 0 && widthOf(before.join("")) > room) before.shift();
  while (after.length > 0 && widthOf([...before, ...after].join("")) > room) after.pop();
  return { before: `${cyan(">")} ${before.join("")}`, after: after.join("") };
}

function isInForeground(): boolean {
  if (process.platform !== "linux") return true;
  const stat = readFileSync("/proc/self/stat", "utf8");
  const [, , group, , , foregroundGroup] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return group === foregroundGroup;
}
