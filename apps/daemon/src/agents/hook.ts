import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { json } from "node:stream/consumers";
import type { Ancestor } from "@shonin/core/guard/ancestry";
import { type Decision, decideToolCall, NO_RULES } from "@shonin/core/guard/decide";
import type { Denial } from "@shonin/core/guard/denial";
import { FILE_TOOLS, type ToolRules } from "@shonin/core/guard/tool-rules";
import type { Settings } from "@shonin/core/project/settings";
import { z } from "zod";
import { MAX_LINE_BYTES } from "./lines.ts";
import { realPathOf } from "./real-path.ts";

export type Hook = { url: string; wasCalled(): boolean; close(): Promise<void> };

export type Guarded = {
  folder: string;
  settings: Settings;
  home?: string;
  rules?: ToolRules;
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
const notice = z.object({ hook_event_name: z.enum(["UserPromptSubmit", "ConfigChange"]) });
export type HookInput = z.infer<typeof hookInput>;
type Call = Pick<HookInput, "cwd" | "tool_name" | "tool_input"> & { needsPermission?: boolean };

const KEEP_SETTINGS = { decision: "block", reason: "Settings do not change during a turn." };

/** Answers a CLI's hooks for one turn, in Claude Code's shapes. An error grants nothing, so the call is then denied. */
export async function startHook(
  decide: (call: HookInput) => Promise<Decision>,
  onDenial: (call: HookInput, denial: Denial) => void,
): Promise<Hook> {
  const path = `/${randomUUID()}`;
  let wasCalled = false;
  async function respond(request: IncomingMessage): Promise<object> {
    const body = await json(request);
    wasCalled = true;
    const event = notice.safeParse(body).data?.hook_event_name;
    if (event) return event === "ConfigChange" ? KEEP_SETTINGS : {};
    const input = hookInput.parse(body);
    const decision = await decide(input);
    if (!decision.allowed) onDenial(input, decision);
    return answer(input.hook_event_name, decision);
  }
  // Not Fastify: a worker has no other use for it, and each turn would wait for an instance to be built.
  const server = createServer((request, response) => {
    const refusal = refusalOf(request, path);
    if (refusal) return void response.writeHead(refusal).end();
    respond(request).then(
      (body) => response.setHeader("content-type", "application/json").end(JSON.stringify(body)),
      () => response.writeHead(500).end(),
    );
  });
  // Node's own five seconds could close a connection just as the CLI uses it again.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    wasCalled: () => wasCalled,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

function refusalOf({ method, url, headers }: IncomingMessage, path: string): number | null {
  if (method !== "POST" || url !== path) return 404;
  if (headers["content-length"] === undefined) return 411;
  return Number(headers["content-length"]) > MAX_LINE_BYTES ? 413 : null;
}

/** The guard's decision on a call, with its symbolic links resolved. */
export async function judge(call: Call, guarded: Guarded): Promise<Decision> {
  const { folder, settings, ancestry, home = homedir(), rules = NO_RULES } = guarded;
  const cwd = await realPathOf(call.cwd);
  const input = { ...call.tool_input };
  const field = FILE_TOOLS.get(call.tool_name)?.field;
  const file = field && input[field];
  if (field && typeof file === "string" && !file.startsWith("~"))
    input[field] = await realPathOf(resolve(cwd, file));
  return decideToolCall({
    tool: call.tool_name,
    input,
    cwd,
    folder: await realPathOf(folder),
    home: await realPathOf(home),
    settings,
    rules,
    needsPermission: call.needsPermission ?? false,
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
