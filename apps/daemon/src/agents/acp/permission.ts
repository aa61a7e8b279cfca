import { homedir } from "node:os";
import { resolve } from "node:path";
import type { PermissionOption, RequestPermissionResponse, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { type Ancestor, shellFor } from "@shonin/core/guard/ancestry";
import { type Decision, decideToolCall, NO_RULES } from "@shonin/core/guard/decide";
import { shellWord } from "@shonin/core/text/shell-word";
import { z } from "zod";
import type { Turn } from "../agent.ts";
import { realPathOf } from "../real-path.ts";

type Guarded = Pick<Turn, "access" | "folder" | "settings"> & { ancestry: () => Promise<Ancestor[]> };

const READS = ["read", "search"];
const WRITES = ["edit", "delete", "move"];

// The protocol leaves a tool's input to the agent. These are the usual names.
const text = z.string().optional().catch(undefined);
const rawInput = z
  .object({
    command: z
      .union([z.string(), z.array(z.string())])
      .optional()
      .catch(undefined),
    cwd: text,
    workdir: text,
    path: text,
    file_path: text,
    filePath: text,
    url: text,
  })
  .catch({});

export async function decidePermission(call: ToolCallUpdate, guarded: Guarded): Promise<Decision> {
  const kind = call.kind ?? "other";
  if (kind === "think") return { allowed: true };
  if (guarded.access === "read" && !READS.includes(kind))
    return refuse("While it plans, the agent may only read.");
  if (kind === "switch_mode") return refuse("The agent may not change its own mode.");

  const input = rawInput.parse(call.rawInput);
  const folder = await realPathOf(guarded.folder);
  const cwd = await realPathOf(resolve(folder, input.cwd ?? input.workdir ?? "."));
  const place = {
    cwd,
    folder,
    home: homedir(),
    settings: guarded.settings,
    rules: NO_RULES,
    needsPermission: true,
  };
  const command = commandOf(call);
  if (command !== null) {
    const ancestry = [shellFor(command), ...(await guarded.ancestry())];
    return decideToolCall({ ...place, tool: "Bash", input: { command }, ancestry });
  }
  if (![...READS, ...WRITES].includes(kind))
    return decideToolCall({ ...place, tool: toolOf(call), input: { url: input.url }, ancestry: [] });
  const tool = READS.includes(kind) ? "Read" : "Write";
  for (const path of pathsOf(call)) {
    const file_path = path.startsWith("~") ? path : await realPathOf(resolve(cwd, path));
    const decision = decideToolCall({ ...place, tool, input: { file_path }, ancestry: [] });
    if (!decision.allowed) return decision;
  }
  return { allowed: true };
}

/** Never "always": the agent would stop asking, and may save the rule. */
export function answerWith(decision: Decision, options: PermissionOption[]): RequestPermissionResponse {
  const option = options.find(({ kind }) => kind === (decision.allowed ? "allow_once" : "reject_once"));
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}

/** Gemini CLI gives no input, and has the command as the title. */
export function commandOf(call: ToolCallUpdate): string | null {
  if (call.kind !== "execute") return null;
  const { command = call.title ?? null } = rawInput.parse(call.rawInput);
  return Array.isArray(command) ? command.map(shellWord).join(" ") : command;
}

/** The name that `allowTools` knows a tool by. The protocol need not give one: Gemini CLI has it in the title or the id. */
function toolOf({ name, kind, title, toolCallId }: ToolCallUpdate): string {
  const [, tool, server] = /^(\S+) \((.+) MCP Server\)$/.exec(title ?? "") ?? [];
  if (kind === "fetch") return "WebFetch";
  const given = server ? `mcp__${server}__${tool}` : (name ?? /^(\w+?)__/.exec(toolCallId)?.[1] ?? title);
  return (given || "other").replace(/[^\w.-]+/g, "_");
}

export function pathsOf(call: ToolCallUpdate): string[] {
  const { path, file_path, filePath } = rawInput.parse(call.rawInput);
  const diffs = call.content?.filter((part) => part.type === "diff") ?? [];
  const named = [...(call.locations ?? []), ...diffs].map((part) => part.path);
  return [...new Set([...named, path, file_path, filePath])].filter((each) => each !== undefined);
}

export function refuse(reason: string): Decision {
  return { allowed: false, reason, fix: null };
}
