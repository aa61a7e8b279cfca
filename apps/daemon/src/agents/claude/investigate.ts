import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Denial } from "@shonin/core/guard/denial";
import type { ToolRules } from "@shonin/core/guard/tool-rules";
import { parseJson } from "@shonin/core/text/json";
import { z } from "zod";
import type { Turn } from "../agent.ts";
import { judge } from "../hook.ts";
import { readSettingsFile } from "../settings-file.ts";
import type { Input } from "./input.ts";
import type { McpServers, Message, PermissionRequest } from "./messages.ts";
import { ISOLATED_SUBAGENTS, type Permissions, READ_ONLY, READING_TOOLS } from "./permissions.ts";
import type { Stream } from "./stream.ts";

type Investigate = NonNullable<Turn["investigate"]>;

const TOOLS = [...READING_TOOLS, "Bash", "WebFetch", "WebSearch"];
const NOT_READ_ONLY: Denial = {
  reason: "Until a plan is approved, only tools that say that they are read-only may be used.",
  fix: null,
};

const mcpFile = z.object({ mcpServers: z.record(z.string(), z.unknown()) });

/** Our hook would turn on the repository's too, so the CLI asks over stdin in its place. */
export async function investigating({ folder, settings }: Turn, rules: ToolRules): Promise<Permissions> {
  const wantsMcp = [...rules.allow, ...settings.allowTools].some((rule) => rule.startsWith("mcp__"));
  const listed = (await readSettingsFile(join(folder, ".mcp.json"))) ?? "{}";
  const declared = mcpFile.partial().safeParse(parseJson(listed)).data;
  return {
    flags: [
      ...["--permission-mode", "default", "--permission-prompt-tool", "stdio", "--tools", TOOLS.join()],
      ...["--disallowedTools", ISOLATED_SUBAGENTS],
      ...(wantsMcp && declared ? [] : ["--strict-mcp-config"]),
    ],
    settings: {
      ...READ_ONLY.settings,
      permissions: { ask: ["Bash", "mcp__*"] },
      sandbox: { enabled: false, autoAllowBashIfSandboxed: false },
      // The repository's servers would run beside the account's key.
      disabledMcpjsonServers: Object.keys(declared?.mcpServers ?? {}),
    },
  };
}

/** Answers the CLI's requests for permission. It has the key and the network, so it never runs a command itself. */
export function answerRequests(
  turn: Turn,
  investigate: Investigate,
  { rules, stream, input }: { rules: ToolRules; stream: Stream; input: Input },
): (message: Message) => void {
  const { folder, settings, env } = turn;
  const guarded = { folder, settings, rules, home: env.HOME, ancestry: async () => [] };
  const asked = new Map<string, (servers: McpServers) => void>();

  async function isReadOnly(tool: string): Promise<boolean> {
    if (!tool.startsWith("mcp__")) return TOOLS.includes(tool);
    const id = randomUUID();
    input.send({ type: "control_request", request_id: id, request: { subtype: "mcp_status" } });
    const servers = await new Promise<McpServers>((resolve) => asked.set(id, resolve));
    return servers.some((server) =>
      server.tools?.some(
        ({ name, annotations }) =>
          annotations?.readOnly && `mcp__${server.name}__${name}`.replace(/[^\w-]/g, "_") === tool,
      ),
    );
  }

  async function decide({ tool_name, input: tool_input, tool_use_id }: PermissionRequest): Promise<object> {
    const decision = (await isReadOnly(tool_name))
      ? await judge({ cwd: folder, tool_name, tool_input, needsPermission: true }, guarded)
      : { allowed: false, ...NOT_READ_ONLY };
    if ("reason" in decision) {
      stream.calls.deniedByHook(tool_use_id, decision);
      return { behavior: "deny", message: decision.reason };
    }
    if (tool_name !== "Bash") return { behavior: "allow", updatedInput: tool_input };
    const { output, exitCode } = await investigate(String(tool_input.command));
    const command = `echo ${Buffer.from(output).toString("base64")} | base64 -d; exit ${exitCode}`;
    return { behavior: "allow", updatedInput: { command } };
  }

  return (message) => {
    if (message.type === "control_response")
      asked.get(message.response?.request_id ?? "")?.(message.response?.response?.mcpServers ?? []);
    if (message.type !== "control_request") return;
    const { request_id, request } = message;
    void decide(request)
      .catch((error: unknown) => ({ behavior: "deny", message: `That could not be run: ${String(error)}` }))
      .then((response) =>
        input.send({ type: "control_response", response: { subtype: "success", request_id, response } }),
      );
  };
}
