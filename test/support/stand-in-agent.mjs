#!/usr/bin/env node
// A stand-in for `claude`, to name in SHONIN_CLAUDE_BIN. It calls no model and costs nothing.
//
// A read-only turn answers with a plan. A writing turn runs the repository's `.stand-in.sh` with the prompt
// on stdin, and says each line that it prints. The turn is done if the script exits 0, and blocked otherwise.
// It lasts until the script's stdout closes, so a child that is to be left running must redirect its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const SCRIPT = ".stand-in.sh";
const args = process.argv.slice(2);

if (args[0] === "--version") console.log("0.0.0 (stand-in)");
else if (args[0] === "auth") await send({ loggedIn: true, apiKeySource: "the stand-in" });
else await takeTurn();

async function takeTurn() {
  await send({ type: "system", subtype: "init", model: "stand-in", apiKeySource: "none" });
  // Only a read-only turn limits the tools.
  const result = args.includes("--tools") ? await plan() : await runScript();
  await say(result);
  await send({
    type: "result",
    subtype: "success",
    is_error: false,
    result,
    num_turns: 1,
    total_cost_usd: 0,
  });
}

async function plan() {
  await text(process.stdin);
  return `Run \`${SCRIPT}\`.\n\nSHONIN: done`;
}

async function runScript() {
  const script = spawn("/bin/sh", [SCRIPT], { stdio: ["inherit", "pipe", "inherit"] });
  const closed = once(script, "close");
  for await (const line of createInterface({ input: script.stdout })) await say(line);
  const [code, signal] = await closed;
  const sentinel = code === 0 ? "done" : `blocked ${SCRIPT} ended with ${signal ?? `exit code ${code}`}`;
  return `Ran \`${SCRIPT}\`.\n\nSHONIN: ${sentinel}`;
}

function say(line) {
  return send({ type: "assistant", message: { content: [{ type: "text", text: line }] } });
}

async function send(message) {
  if (!process.stdout.write(`${JSON.stringify(message)}\n`)) await once(process.stdout, "drain");
}
