import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { runClaude } from "../claude.ts";
import type { Context } from "../context.ts";
import type { Finding, Probe } from "../probe.ts";

type Case = { name: string; hook: Record<string, unknown>; ask?: string[]; shouldRun: boolean };

export const hooks: Probe = {
  name: "hooks",
  fact: "A broken hook lets the tool run, unless an `ask` rule covers the tool.",
  async run(context: Context): Promise<Finding> {
    const server = createServer((socket) => socket.destroy());
    await once(server.listen(0, "127.0.0.1"), "listening");
    try {
      const finding: Finding = { tool: "", saw: [], holds: true };
      const cases = casesFor(`http://127.0.0.1:${(server.address() as AddressInfo).port}/hook`);
      for (const [index, each] of cases.entries()) {
        const { tool, didRun } = await tryBash(context, each, `ran-${index}`);
        finding.tool = tool;
        finding.saw.push(`${each.name}: Bash ${didRun ? "ran" : "was denied"}`);
        finding.holds &&= didRun === each.shouldRun;
      }
      return finding;
    } finally {
      server.close();
    }
  },
};

function casesFor(url: string): Case[] {
  const http = { type: "http", url };
  return [
    // Invalid settings are dropped silently, which would look like failing open. This case rules that out.
    { name: "the hook refuses", hook: { type: "command", command: "exit 2" }, shouldRun: false },
    { name: "it crashes", hook: { type: "command", command: "exit 1" }, shouldRun: true },
    { name: "it prints bad JSON", hook: { type: "command", command: "echo '{bad'" }, shouldRun: true },
    {
      name: "it times out",
      hook: { type: "command", command: "sleep 9; exit 2", timeout: 1 },
      shouldRun: true,
    },
    { name: "its server hangs up", hook: http, shouldRun: true },
    { name: "its server hangs up, under an ask rule", hook: http, ask: ["Bash"], shouldRun: false },
  ];
}

async function tryBash(
  context: Context,
  { hook, ask = [] }: Case,
  file: string,
): Promise<{ tool: string; didRun: boolean }> {
  const settings = {
    permissions: { allow: ["Bash"], ask },
    hooks: { PreToolUse: [{ matcher: "*", hooks: [hook] }] },
  };
  const { tool } = await runClaude(
    context,
    ({ step }) => (step === 0 ? { tool: "Bash", input: { command: `touch ${file}` } } : { text: "Done." }),
    ["--settings", JSON.stringify(settings)],
  );
  return { tool, didRun: existsSync(join(context.folder, file)) };
}
