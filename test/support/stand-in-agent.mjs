#!/usr/bin/env node
// A stand-in for `claude`, to name in SHONIN_CLAUDE_BIN. It calls no model and costs nothing.
//
// A read-only turn answers with a plan, or with a review that has no remarks. A writing turn runs the
// repository's `.stand-in.sh` with the prompt on stdin, and says each line that it prints. The turn is done if
// the script exits 0, and blocked otherwise.
// It lasts until the script's stdout closes, so a child that is to be left running must redirect its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const SCRIPT = ".stand-in.sh";
const args = process.argv.slice(2);

if (args[0] === "--version") console.log("0.0.0 (stand-in)");
else if (args[0] === "auth") await send({ loggedIn: true, apiKeySource: "the stand-in" });
else await takeTurn();

async function takeTurn() {
  const input = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const prompt = JSON.parse((await input.next()).value).message.content.at(-1).text;
  // It cannot be steered, so a message waits for its next turn.
  const listen = ({ done, value }) =>
    done || (value.includes('"interrupt"') ? process.exit(1) : input.next().then(listen));
  input.next().then(listen);
  await send({ type: "system", subtype: "init", model: "stand-in", apiKeySource: "none" });
  // Only a read-only turn limits the tools.
  const result = args.includes("--tools") ? answer(prompt) : await runScript(prompt);
  await say(result);
  await send({
    type: "result",
    subtype: "success",
    is_error: false,
    result,
    num_turns: 1,
    total_cost_usd: 0,
  });
  process.stdin.destroy();
}

function answer(prompt) {
  return prompt.includes("<remarks>") ? "<remarks>[]</remarks>" : `Run \`${SCRIPT}\`.\n\nSHONIN: done`;
}

async function runScript(prompt) {
  const script = spawn("/bin/sh", [SCRIPT], { stdio: ["pipe", "pipe", "inherit"] });
  script.stdin.on("error", () => {}).end(prompt);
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
