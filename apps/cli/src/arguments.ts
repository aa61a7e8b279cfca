import { maxTextBytes } from "@shonin/core/api/limits";
import { parseSize } from "@shonin/core/project/units";
import { InvalidArgumentError } from "commander";
import { UsageError } from "./exit.ts";
import { say } from "./terminal/output.ts";

export const idHelp = "The task's id, or a unique prefix";
export const projectHelp = "The project's name, id or a unique prefix of the id";

/** A prompt, a note or a reply. `-` reads it from stdin. */
export async function readProse(name: string, argument: string): Promise<string> {
  if (argument === "-" && process.stdin.isTTY) say(`Type the ${name}, then Ctrl-D on a line of its own.`);
  const prose = argument === "-" ? await readStdin(name) : argument;
  if (prose.trim() === "") throw new UsageError(`The ${name} is blank. Say what you want done.`);
  return prose;
}

export function wholeNumber(min: number, max: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= min && Number(value) <= max) return Number(value);
    throw new InvalidArgumentError(`Expected a whole number from ${min} to ${max}.`);
  };
}

export function checkHash(value: string): string {
  if (value.length >= 4) return value;
  throw new InvalidArgumentError("Expected at least 4 characters of the hash that `shonin show` prints.");
}

export function size(value: string): number {
  const bytes = parseSize(value);
  if (bytes === null) throw new InvalidArgumentError('Expected a size such as "3G".');
  return bytes;
}

/** Stops at the limit, since what is piped in may have no end. */
async function readStdin(name: string): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin) {
    bytes += chunk.length;
    if (bytes > maxTextBytes)
      throw new UsageError(`The ${name} is over the limit of ${maxTextBytes / 1024} KiB. Shorten it.`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** For a flag that may be given many times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
