import { readSync, writeSync } from "node:fs";
import { hasCode } from "@shonin/host/files/error-code";
import { messageOf } from "../exit.ts";
import { judge } from "./judge.ts";

/** Answers one PreToolUse call. It uses no streams, since loading them takes longer than the decision. */
export async function isAllowed(): Promise<boolean> {
  try {
    const call = bashCall(readInput());
    const reason = call && (await judge(call.command, call.cwd)).reason;
    if (reason === null) return true;
    writeSync(2, `${reason}\n`);
  } catch (error) {
    writeSync(2, `shonin guard could not check this call, so it is denied. ${messageOf(error)}\n`);
  }
  return false;
}

/** Null for another tool's call. */
function bashCall(input: string): { command: string; cwd: string } | null {
  const { tool_name: tool, tool_input: toolInput, cwd } = parse(input) ?? {};
  if (typeof tool !== "string")
    throw new Error("Expected a PreToolUse call on stdin; got JSON with no tool_name.");
  if (tool !== "Bash") return null;
  const command = toolInput?.command;
  if (typeof command !== "string") throw new Error("Expected text in the Bash call's tool_input.command.");
  return { command, cwd: typeof cwd === "string" ? cwd : process.cwd() };
}

function parse(
  input: string,
): { tool_name?: unknown; tool_input?: { command?: unknown }; cwd?: unknown } | null {
  try {
    return JSON.parse(input);
  } catch {
    const got = input.trim() === "" ? "nothing" : "text that is not JSON";
    throw new Error(`Expected a PreToolUse call as JSON on stdin; got ${got}. See \`shonin guard --help\`.`);
  }
}

function readInput(): string {
  const chunks: Buffer[] = [];
  const buffer = Buffer.allocUnsafe(65_536);
  for (;;) {
    try {
      const count = readSync(0, buffer);
      if (count === 0) return Buffer.concat(chunks).toString();
      chunks.push(Buffer.from(buffer.subarray(0, count)));
    } catch (error) {
      // The caller's pipe may be non-blocking, and not yet written to.
      if (!hasCode(error, "EAGAIN")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}
