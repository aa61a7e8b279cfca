import { clearLine, createInterface, cursorTo, type Interface } from "node:readline";
import { Interrupted } from "../exit.ts";
import { say } from "./output.ts";
import { bold, cyan, dim, isFancy, render } from "./style.ts";

const pasteMs = 20;

let openReader: Interface | null = null;

export function canAsk(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

/** Drops keys until there is a pause, so that nothing typed before a question was shown can answer it. */
export function discardTypeahead(quietMs: number = 200): Promise<void> {
  const { stdin } = process;
  return new Promise((resolve, reject) => {
    const finish = (settle: () => void): void => {
      clearTimeout(quiet);
      stdin.off("data", discard).setRawMode(false).pause();
      settle();
    };
    const discard = (keys: Buffer): void => {
      if (keys.includes(3)) finish(() => reject(new Interrupted()));
      else quiet.refresh();
    };
    stdin.setRawMode(true).on("data", discard).resume();
    // Timers run before reads, so a process that was held up must look at its input once more.
    const quiet = setTimeout(() => setImmediate(finish, resolve), quietMs);
  });
}

/** A line, or the lines of a paste. Null on Ctrl-D. Throws `Interrupted` on Ctrl-C, and the reason of an abort. */
export async function ask(question: string, signal?: AbortSignal): Promise<string | null> {
  signal?.throwIfAborted();
  const prompt = render(`${cyan("?")} ${question} `, isFancy(process.stderr));
  const reader = createInterface({ input: process.stdin, output: process.stderr, prompt, signal });
  const lines: string[] = [];
  let isInterrupted = false;
  let pasteEnd: NodeJS.Timeout | undefined;
  reader.on("line", (line) => {
    lines.push(line);
    clearTimeout(pasteEnd);
    pasteEnd = setTimeout(() => reader.close(), pasteMs);
  });
  reader.on("SIGINT", () => {
    isInterrupted = true;
    reader.close();
  });
  reader.prompt();
  openReader = reader;
  await new Promise((resolve) => reader.once("close", resolve));
  openReader = null;

  if (lines.length === 0 || reader.line !== "") say("");
  if (isInterrupted) throw new Interrupted();
  signal?.throwIfAborted();
  return lines.length === 0 ? null : [...lines, reader.line].join("\n").trim();
}

/** News that comes while a question is open goes above it, and what was typed stays. */
export function sayAboveQuestion(lines: string[]): void {
  clearLine(process.stderr, 0);
  cursorTo(process.stderr, 0);
  // Redrawing a question that wraps starts this many rows up.
  say(...lines, ...Array<string>(openReader?.getCursorPos().rows ?? 0).fill(""));
  openReader?.prompt(true);
}

/** One of `choices`, by its first letter or in full. There is no default: Enter alone asks again. */
export async function choose<Choice extends string>(
  question: string,
  choices: Choice[],
  signal?: AbortSignal,
): Promise<Choice | null> {
  const menu = menuOf(choices);
  while (true) {
    const answer = (await ask(`${bold(question)} ${menu}:`, signal))?.toLowerCase();
    if (answer === undefined) return null;
    const word = /^y(es)?$/.test(answer) ? "approve" : answer;
    const chosen = choices.find((choice) => word !== "" && choice.startsWith(word));
    if (chosen) return chosen;
    say(dim(`  Type one of ${choices.map((choice) => choice.charAt(0)).join(", ")}, then Enter.`));
  }
}

export function menuOf(choices: string[]): string {
  return choices.map((choice) => `[${bold(choice.charAt(0))}]${choice.slice(1)}`).join(", ");
}

export async function confirm(question: string, byDefault: boolean, signal?: AbortSignal): Promise<boolean> {
  while (true) {
    const answer = await ask(`${bold(question)} ${byDefault ? "[Y/n]" : "[y/N]"}`, signal);
    if (answer === "") return byDefault;
    if (answer === null || /^no?$/i.test(answer)) return false;
    if (/^y(es)?$/i.test(answer)) return true;
  }
}
