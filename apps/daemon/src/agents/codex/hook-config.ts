import { parseJson } from "@shonin/core/text/json";
import { shellWord } from "@shonin/core/text/shell-word";
import { execa } from "execa";
import { z } from "zod";
import type { Turn } from "../agent.ts";
import type { Install } from "./install.ts";

const RELAY = `
  const body = require("node:fs").readFileSync(0);
  const headers = { "content-type": "application/json" };
  require("node:http")
    .request(process.argv[1], { method: "POST", headers, agent: false, signal: AbortSignal.timeout(60000) })
    .on("response", (answer) => answer.statusCode === 200 ? answer.pipe(process.stdout) : process.exit(1))
    .end(body);
`.replace(/\s+/g, " ");

const listedHook = z.object({
  key: z.string(),
  source: z.string(),
  currentHash: z.string(),
  enabled: z.boolean(),
  trustStatus: z.string(),
});
const listing = z.object({ result: z.object({ data: z.array(z.object({ hooks: z.array(listedHook) })) }) });

/**
 * The arguments that make Codex ask `url` before each tool call, or null if it would not.
 * Codex skips an untrusted hook without a word, so it is asked beforehand whether it trusts this one.
 * Its flag that waives trust would also run every hook that the user has not reviewed.
 */
export async function hookArguments(install: Install, turn: Turn, url: string): Promise<string[] | null> {
  const handler = `{type="command",command=${JSON.stringify(relayTo(url))},timeout=600}`;
  const defined = ["-c", "features.hooks=true", "-c", `hooks.PreToolUse=[{matcher="*",hooks=[${handler}]}]`];
  const hook = await findHook(install, turn, defined);
  if (!hook) return null;
  const state = `{trusted_hash=${JSON.stringify(hook.currentHash)},enabled=true}`;
  const trusted = [...defined, "-c", `hooks.state={${JSON.stringify(hook.key)}=${state}}`];
  const confirmed = await findHook(install, turn, trusted);
  return confirmed?.enabled && confirmed.trustStatus === "trusted" ? trusted : null;
}

/** Codex lets a call through on any failure of a hook, except for exit code 2 with a reason. */
function relayTo(url: string): string {
  const relay = [process.execPath, "-e", RELAY, url].map(shellWord).join(" ");
  const refuse = 'echo "The guard gave no answer, so the call is denied." >&2; exit 2';
  // Codex hands this to the user's shell, which may be fish.
  return `/bin/sh -c ${shellWord(`NODE_OPTIONS= ${relay} 2>/dev/null || { ${refuse}; }`)}`;
}

async function findHook(
  { program, env }: Install,
  { folder, signal }: Turn,
  args: string[],
): Promise<z.infer<typeof listedHook> | undefined> {
  const options = { env, extendEnv: false, cwd: "/", reject: false, timeout: 60_000, cancelSignal: signal };
  const server = execa(program, ["app-server", ...args], options);
  const requests = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "shonin", version: "1" } } },
    { method: "initialized" },
    { id: 2, method: "hooks/list", params: { cwds: [folder] } },
  ];
  server.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  let answer: unknown;
  for await (const line of server) {
    const message = parseJson(line);
    if (!z.object({ id: z.literal(2) }).safeParse(message).success) continue;
    answer = message;
    // It stops at the end of its input, answered or not.
    server.stdin.end();
  }
  const hooks = listing.safeParse(answer).data?.result.data[0]?.hooks;
  return hooks?.find(({ source }) => source === "sessionFlags");
}
