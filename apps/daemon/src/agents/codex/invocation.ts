import type { Command } from "@shonin/host/run/types";
import type { Turn } from "../agent.ts";
import type { Install } from "./install.ts";

type Extras = { hook: string[] | null; pictures: string[] };

/** How to start the CLI for a turn. Without a hook to guard it, a turn can only read. */
export function invocationFor(
  { program, env, config }: Install,
  { conversation, model, effort, folder, prompt }: Turn,
  { hook, pictures }: Extras,
): Pick<Command, "argv" | "cwd" | "env" | "stdin"> {
  return {
    argv: [
      program,
      ...["exec", "--json", "--skip-git-repo-check"],
      ...overriding(
        'approval_policy="never"',
        // A login shell resets PATH, and with it go `shonin test` and the project's toolchain.
        "allow_login_shell=false",
        'shell_environment_policy.inherit="all"',
        // What is typed into a terminal passes no hook.
        "features.unified_exec_tty=false",
        ...(effort ? [`model_reasoning_effort=${JSON.stringify(effort)}`] : []),
      ),
      ...(model ? [`--model=${model}`] : []),
      // Codex's own sandbox would keep tests from the package caches in the home folder, and git from .git.
      ...(hook ? ["--sandbox=danger-full-access", ...hook] : readOnlyArguments(config.mcpServers)),
      ...(conversation.isNew ? [] : ["resume", conversation.id]),
      ...pictures.map((path) => `--image=${path}`),
      ...["--", "-"],
    ],
    cwd: folder,
    env,
    stdin: prompt,
  };
}

// The sandbox is not enough: hooks, MCP servers, `notify` and commands that a rule allows all run outside it.
function readOnlyArguments(mcpServers: string[]): string[] {
  const servers = mcpServers.map((name) => `${JSON.stringify(name)}={enabled=false}`);
  return [
    ...["--sandbox=read-only", "--ignore-rules"],
    ...overriding("features.hooks=false", "features.plugins=false", "features.apps=false", "notify=[]"),
    // Its commands then get no variable that is named like a key, such as the account's.
    ...overriding("shell_environment_policy.ignore_default_excludes=false"),
    ...overriding(`mcp_servers={${servers.join(",")}}`),
  ];
}

function overriding(...settings: string[]): string[] {
  return settings.flatMap((setting) => ["-c", setting]);
}
