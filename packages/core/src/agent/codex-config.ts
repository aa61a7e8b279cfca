import { parse } from "smol-toml";
import { z } from "zod";
import type { ToolRules } from "../guard/tool-rules.ts";

export type CodexConfig = {
  /** Null for a provider that takes Codex's own login. */
  provider: { name: string; keyVariable: string | null } | null;
  /** Every variable that the provider reads. */
  variables: string[];
  mcpServers: string[];
  /** The MCP tools that the user has approved, or wants to be asked about. */
  rules: ToolRules;
};

const providerSchema = z.object({
  env_key: z.string().optional(),
  env_http_headers: z.record(z.string(), z.string()).default({}),
  requires_openai_auth: z.boolean().default(false),
});

const serverSchema = z
  .object({
    default_tools_approval_mode: z.string().optional(),
    tools: z.record(z.string(), z.object({ approval_mode: z.string().optional() })).default({}),
  })
  .catch({ tools: {} });

const configSchema = z.object({
  model_provider: z.string().default("openai"),
  model_providers: z.record(z.string(), providerSchema).default({}),
  mcp_servers: z.record(z.string(), serverSchema).default({}),
});

/** What shonin needs of Codex's config.toml. A broken file reads as empty, and Codex itself says what is wrong. */
export function parseCodexConfig(text: string): CodexConfig {
  const { model_provider: name, model_providers, mcp_servers } = read(text);
  const { env_key, env_http_headers = {}, requires_openai_auth } = model_providers[name] ?? {};
  const takesLogin = name === "openai" || (requires_openai_auth && !env_key);
  return {
    provider: takesLogin ? null : { name, keyVariable: env_key ?? null },
    variables: [...(env_key ? [env_key] : []), ...Object.values(env_http_headers)],
    mcpServers: Object.keys(mcp_servers),
    rules: rulesOf(mcp_servers),
  };
}

function rulesOf(servers: Record<string, z.infer<typeof serverSchema>>): ToolRules {
  const rules = { allow: [] as string[], ask: [] as string[] };
  for (const [server, { default_tools_approval_mode, tools }] of Object.entries(servers)) {
    const nameOf = (tool: string): string => `mcp__${server}__${tool}`.replace(/[^\w*]/g, "_");
    if (default_tools_approval_mode === "approve") rules.allow.push(nameOf("*"));
    for (const [tool, { approval_mode }] of Object.entries(tools))
      if (approval_mode) rules[approval_mode === "approve" ? "allow" : "ask"].push(nameOf(tool));
  }
  return rules;
}

function read(text: string): z.infer<typeof configSchema> {
  try {
    return configSchema.parse(parse(text.replace(/^\uFEFF/, "")));
  } catch {
    return configSchema.parse({});
  }
}
