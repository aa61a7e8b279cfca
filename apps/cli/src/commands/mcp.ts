import type { Command } from "commander";
import { refuseInsideStep } from "../step.ts";
import { say } from "../terminal/output.ts";

export const examples = ["claude mcp add shonin -- shonin mcp"];

export function define(command: Command): void {
  command.action(mcp);
}

async function mcp(): Promise<void> {
  refuseInsideStep("serve MCP");
  if (process.stdin.isTTY)
    say("This is for an editor to run: it speaks MCP on stdin and stdout. Ctrl-D ends it.");
  const { serve } = await import("../mcp/server.ts");
  await serve();
  // A request to a daemon that does not answer would outlive the editor.
  process.stdout.write("", () => process.exit());
}
