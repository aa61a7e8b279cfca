// The floor for streams: bare node:http, sending an agent's lines from stdin to every client as they come.
// Given a file, it first appends them there and syncs.
import { fsyncSync, openSync, writeSync } from "node:fs";
import { createServer } from "node:http";

const file = process.argv[2] && openSync(process.argv[2], "a");
const clients = new Set();
let [seq, unfinished] = [0, ""];

const server = createServer((_request, response) => {
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  clients.add(response.on("close", () => clients.delete(response)));
}).listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`http://127.0.0.1:${port}`);
});

for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = (unfinished + chunk).split("\n");
  unfinished = lines.pop() ?? "";
  const frames = Buffer.from(lines.map(toFrame).join(""));
  if (file) {
    writeSync(file, frames);
    fsyncSync(file);
  }
  for (const client of clients) client.write(frames);
}
process.exit();

/** @param {string} line */
function toFrame(line) {
  const [{ text }] = JSON.parse(line).message.content;
  const event = { seq: ++seq, taskId: "0123456789", type: "agent_text", text, at: new Date() };
  return `id: ${seq}\ndata: ${JSON.stringify(event)}\n\n`;
}
