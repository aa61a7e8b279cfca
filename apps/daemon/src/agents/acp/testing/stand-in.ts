import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inOrder, setUpAgent } from "../../testing/set-up.ts";
import { createAcp } from "../acp.ts";

const harness = {
  name: "acp",
  create: createAcp,
  environment: () => ({}),
  settings: { agentCommand: "node ../agent.cjs" },
};

/** A few lines of Node as the agent. They replace methods of `on`, and can call `update`, `text`, `ask` and `fail`. */
export async function setUpStandIn(source, options) {
  const fixture = await setUpAgent(harness, inOrder(), options);
  writeFileSync(join(fixture.root, "agent.cjs"), `${prelude}\n${source}`);
  return fixture;
}

const prelude = `
  const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
  const update = (sessionUpdate, rest) =>
    send({ method: "session/update", params: { sessionId: "s1", update: { sessionUpdate, ...rest } } });
  const text = (text) => update("agent_message_chunk", { content: { type: "text", text } });
  const fail = (code, message) => Promise.reject({ code, message });
  const never = () => new Promise(() => {});
  const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, optionId: kind, name: kind }));
  const waiting = [];
  const ask = (call) => new Promise((resolve) => {
    const id = waiting.push(resolve) - 1;
    const toolCall = { toolCallId: "call" + id, ...call };
    send({ id, method: "session/request_permission", params: { sessionId: "s1", toolCall, options } });
  });
  const on = {
    initialize: () => ({ protocolVersion: 1 }),
    "session/new": () => ({ sessionId: "s1" }),
    "session/prompt": () => text("Done."),
  };
  require("node:readline").createInterface(process.stdin).on("line", async (line) => {
    const { id, method, params, result } = JSON.parse(line);
    if (!method) return waiting[id](result.outcome.optionId);
    try {
      send({ id, result: (await on[method](params)) ?? { stopReason: "end_turn" } });
    } catch (error) {
      send({ id, error });
    }
  });`;
