import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { Interrupted } from "../exit.ts";
import { say } from "./output.ts";

/** A line typed with no echo, or all of stdin where that is not a terminal. */
export async function readSecret(question: string): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).trim();
  // With no output, readline turns the terminal's echo off and has nowhere to draw its own.
  const reader = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(`${question} `);
  try {
    return await new Promise((resolve, reject) => {
      reader.once("line", (line) => resolve(line.trim()));
      reader.once("close", () => resolve(""));
      reader.once("SIGINT", () => reject(new Interrupted()));
    });
  } finally {
    reader.close();
    say("");
  }
}
