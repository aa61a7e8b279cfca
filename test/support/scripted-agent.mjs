#!/usr/bin/env node
// A stand-in for `claude` that plays a scripted model's turns, for a twentieth of the real one's CPU.
//
// It keeps conversations, counts cost, asks the guard's hook before each call, and has the tools below.
// It reads no settings, retries nothing and knows no API error, so tests of those need the real CLI.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

const DOLLARS_PER_MILLION = { input: 4, output: 20 };
const answers = new Map();
const args = process.argv.slice(2);
const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, CLAUDE_CONFIG_DIR, HOME } = process.env;

const tools = {
  Bash: ({ command }) => runShell(command),
  Read: ({ file_path }) => ({ content: readFileSync(file_path, "utf8") }),
  Write({ file_path, content }) {
    save(file_path, content);
    return { content: `Wrote ${file_path}` };
  },
};

if (args[0] === "--version") console.log("0.0.0 (stand-in)");
else if (args[0] === "auth") send({ loggedIn: true, apiKeySource: "ANTHROPIC_API_KEY" });
else await takeTurn().finally(() => process.stdin.destroy());

async function takeTurn() {
  const input = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const { message } = JSON.parse((await input.next()).value);
  const id = flag("--session-id") ?? flag("--resume");
  const file = join(CLAUDE_CONFIG_DIR ?? join(HOME, ".claude"), "projects", `${id}.json`);
  if (flag("--resume") && !existsSync(file))
    return send({ type: "result", subtype: "error_during_execution", is_error: true, num_turns: 0 });

  const conversation = flag("--resume") ? JSON.parse(readFileSync(file, "utf8")) : { messages: [], cost: 0 };
  const limit = conversation.cost + Number(flag("--max-budget-usd"));
  const keep = (entry) => {
    conversation.messages.push(entry);
    save(file, JSON.stringify(conversation));
  };
  const end = (subtype, result) =>
    send({
      type: "result",
      subtype,
      is_error: subtype !== "success",
      result,
      total_cost_usd: conversation.cost,
    });
  listen(input, () => {
    end("error_during_execution");
    process.exit(1);
  });
  keep(message);
  send({ type: "system", subtype: "init", model: "stand-in", apiKeySource: "ANTHROPIC_API_KEY" });

  while (conversation.cost < limit) {
    const { content, usage } = await askModel(conversation.messages);
    conversation.cost +=
      (usage.input_tokens * DOLLARS_PER_MILLION.input + usage.output_tokens * DOLLARS_PER_MILLION.output) /
      1e6;
    keep({ role: "assistant", content });
    send({ type: "assistant", message: { content } });
    const call = content.find(({ type }) => type === "tool_use");
    if (!call) return end("success", content.at(-1)?.text);
    const result = {
      role: "user",
      content: [{ type: "tool_result", tool_use_id: call.id, ...(await use(call)) }],
    };
    keep(result);
    send({ type: "user", message: result });
  }
  end("error_max_budget_usd");
}

/** It cannot be steered, so a message waits for its next turn. */
async function listen(input, onInterrupt) {
  for await (const line of input) {
    const { request, response } = JSON.parse(line);
    if (request?.subtype === "interrupt") onInterrupt();
    if (response) answers.get(response.request_id)(response.response);
  }
}

async function askModel(messages) {
  const body = {
    model: flag("--model") ?? "stand-in",
    messages,
    tools: offeredTools().map((name) => ({ name })),
    output_config: { effort: flag("--effort") },
  };
  const answer = await post(`${ANTHROPIC_BASE_URL}/v1/messages`, body, { "x-api-key": ANTHROPIC_API_KEY });
  if (answer.error) throw new Error(`The stand-in knows no API error: ${answer.error.message}`);
  return answer;
}

function offeredTools() {
  return Object.keys(tools).filter((name) => flag("--tools")?.split(",").includes(name) ?? true);
}

async function use({ id, name, input }) {
  if (!offeredTools().includes(name)) throw new Error(`The stand-in has no ${name} tool in this turn`);
  const whole = input.file_path ? { ...input, file_path: resolve(input.file_path) } : input;
  if (name === "Bash" && flag("--permission-prompt-tool")) {
    send({
      type: "control_request",
      request_id: id,
      request: { subtype: "can_use_tool", tool_name: name, tool_use_id: id, input },
    });
    const { updatedInput, message } = await new Promise((resolve) => answers.set(id, resolve));
    return updatedInput ? tools.Bash(updatedInput) : { content: message, is_error: true };
  }
  const denial = await askGuard({ tool_use_id: id, tool_name: name, tool_input: whole, cwd: process.cwd() });
  return denial ? { content: denial, is_error: true } : tools[name](whole);
}

async function askGuard(call) {
  const settings = flag("--settings");
  const { hooks } = JSON.parse(settings.startsWith("{") ? settings : readFileSync(settings, "utf8"));
  if (!hooks) return undefined;
  const ask = async (event) =>
    (await post(hooks[event][0].hooks[0].url, { ...call, hook_event_name: event })).hookSpecificOutput;
  const denial = (await ask("PreToolUse"))?.permissionDecisionReason;
  return (
    denial ?? (call.tool_name === "Read" ? undefined : (await ask("PermissionRequest")).decision.message)
  );
}

async function runShell(command) {
  // Not on the command line, which a command may search for its own words.
  const shell = spawn("/bin/bash", ["-c", 'eval "$(cat)" 2>&1 </dev/null'], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  let output = "";
  shell.stdout.setEncoding("utf8").on("data", (text) => {
    output += text;
  });
  shell.stdin.end(command);
  const [code] = await once(shell, "close");
  return { content: output.trimEnd(), is_error: code !== 0 };
}

async function post(url, body, headers = {}) {
  const [response] = await once(
    request(url, { method: "POST", headers, agent: false }).end(JSON.stringify(body)),
    "response",
  );
  return json(response);
}

function flag(name) {
  if (args.includes(name)) return args[args.indexOf(name) + 1];
  return args.find((arg) => arg.startsWith(`${name}=`))?.slice(name.length + 1);
}

function save(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

function send(message) {
  console.log(JSON.stringify(message));
}
