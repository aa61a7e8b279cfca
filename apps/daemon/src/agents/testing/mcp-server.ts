const SOURCE = `
  require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    const results = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: "jira", version: "1" } },
      "tools/list": { tools: ["get", "close", "remove"].map((name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: name === "get" } })) },
      "tools/call": { content: [{ type: "text", text: "Ran " + params?.name }] },
    };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }));
  });`;

/** An MCP server on stdio. Its tools `get`, `close` and `remove` answer "Ran NAME". Only `get` is read-only. */
export const mcpServer = { command: process.execPath, args: ["-e", SOURCE] };

export const toolsThatRan = (model) =>
  model.requests
    .at(-1)
    .toolResults.join()
    .match(/(?<=Ran )\w+/g) ?? [];
