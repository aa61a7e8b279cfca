import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import type { Ancestor } from "@shonin/core/guard/ancestry";
import { type Decision, decideToolCall, PATH_FIELDS } from "@shonin/core/guard/decide";
import type { Denial } from "@shonin/core/guard/denial";
import type { Settings } from "@shonin/core/project/settings";
import fastify from "fastify";
import { z } from "zod";
import { MAX_LINE_BYTES } from "./lines.ts";
import { realPathOf } from "./real-path.ts";

export type Hook = { url: string; close(): Promise<void> };

export type Guarded = {
  folder: string;
  settings: Settings;
  /** The shell that would run this command, the agent, and what is above that. */
  ancestry: (command: string) => Promise<Ancestor[]>;
};

const hookInput = z.object({
  hook_event_name: z.enum(["PreToolUse", "PermissionRequest"]),
  cwd: z.string(),
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
  tool_use_id: z.string().optional(),
});
export type HookInput = z.infer<typeof hookInput>;
type Call = Pick<HookInput, "cwd" | "tool_name" | "tool_input">;

/** Answers a CLI's hooks for one turn, in Claude Code's shapes. An error grants nothing, so the call is then denied. */
export async function startHook(
  decide: (call: HookInput) => Promise<Decision>,
  onDenial: (call: HookInput, denial: Denial) => void,
): Promise<Hook> {
  const path = `/${randomUUID()}`;
  const server = fastify({ bodyLimit: MAX_LINE_BYTES, forceCloseConnections: true });
  server.post(path, async (request) => {
    const input = hookInput.parse(request.body);
    const decision = await decide(input);
    if (!decision.allowed) onDenial(input, decision);
    return answer(input.hook_event_name, decision);
  });
  const origin = await server.listen({ host: "127.0.0.1", port: 0 });
  return { url: origin + path, close: () => server.close() };
}

/** The guard's decision on a call, with its symbolic links resolved. */
export async function judge(call: Call, { folder, settings, ancestry }: Guarded): Promise<Decision> {
  const cwd = await realPathOf(call.cwd);
  const input = { ...call.tool_input };
  const field = PATH_FIELDS.get(call.tool_name);
  const file = field && input[field];
  if (field && typeof file === "string" && !file.startsWith("~"))
    input[field] = await realPathOf(resolve(cwd, file));
  return decideToolCall({
    tool: call.tool_name,
    input,
    cwd,
    folder: await realPathOf(folder),
    settings,
    ancestry: typeof input.command === "string" ? await ancestry(input.command) : [],
  });
}

function answer(hookEventName: HookInput["hook_event_name"], decision: Decision): object {
  const message = decision.allowed ? undefined : tellModel(decision);
  if (hookEventName === "PermissionRequest") {
    const behavior = decision.allowed ? "allow" : "deny";
    return { hookSpecificOutput: { hookEventName, decision: { behavior, message } } };
  }
  // No opinion, so that the user's own rules still get their say.
  if (decision.allowed) return {};
  return {
    hookSpecificOutput: { hookEventName, permissionDecision: "deny", permissionDecisionReason: message },
  };
}

function tellModel({ reason, fix }: Denial): string {
  return fix ? `${reason} Only a person can change that, in the task's settings. ${fix}` : reason;
}
