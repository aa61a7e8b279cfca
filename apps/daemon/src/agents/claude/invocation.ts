import { PATH_FIELDS } from "@shonin/core/guard/decide";
import type { Command } from "@shonin/host/run/types";
import type { Environment, Turn } from "../agent.ts";
import { longestCommandMs } from "../supervise.ts";

/** These work after the turn, outside its folder, or run commands that the hook does not read. */
const UNSUPERVISED_TOOLS =
  "CronCreate,CronDelete,CronList,ScheduleWakeup,RemoteTrigger,EnterWorktree,ExitWorktree,Monitor,PowerShell";
const ISOLATED_SUBAGENTS = "Agent(isolation:worktree),Agent(isolation:remote)";

/** How to start the CLI for a turn. Without a hook to guard it, a turn can only read. */
export function invocationFor(
  program: string,
  turn: Turn,
  hookUrl: string | null,
): Pick<Command, "argv" | "cwd" | "env" | "stdin"> {
  return {
    argv: [
      program,
      ...["-p", "--output-format", "stream-json", "--verbose"],
      `${turn.conversation.isNew ? "--session-id" : "--resume"}=${turn.conversation.id}`,
      ...(turn.pictures.length > 0 ? ["--input-format", "stream-json"] : []),
      `--max-budget-usd=${turn.budgetUsd}`,
      ...(turn.model ? [`--model=${turn.model}`] : []),
      ...(turn.effort ? [`--effort=${turn.effort}`] : []),
      ...(hookUrl === null ? readOnlyArguments() : guardedArguments(hookUrl)),
    ],
    cwd: turn.folder,
    env: turnEnvironment(turn),
    stdin: inputFor(turn),
  };
}

function inputFor({ prompt, pictures }: Turn): string {
  // A leading slash would run a slash command, which reports success without calling the model.
  const text = /^\s*\//.test(prompt) ? `The task:\n\n${prompt}` : prompt;
  if (pictures.length === 0) return text;
  const images = pictures.map((png) => ({
    type: "image",
    source: { type: "base64", media_type: "image/png", data: png.toString("base64") },
  }));
  const message = { role: "user", content: [...images, { type: "text", text }] };
  return `${JSON.stringify({ type: "user", message })}\n`;
}

// Limiting the tools is not enough: a subagent's worktree, an MCP server or a hook would still write.
function readOnlyArguments(): string[] {
  return [
    ...["--permission-mode", "dontAsk", "--tools", "Read,Glob,Grep,Skill,Agent"],
    ...["--disallowedTools", ISOLATED_SUBAGENTS, "--strict-mcp-config"],
    ...["--settings", JSON.stringify({ disableAllHooks: true, disableSkillShellExecution: true })],
  ];
}

function guardedArguments(url: string): string[] {
  const hook = [{ matcher: "*", hooks: [{ type: "http", url, timeout: 30 }] }];
  // Hooks fail open. The `ask` rules close that: nobody but the hook can answer, so without it the tool is denied.
  // One invalid field makes the CLI drop all of these settings, silently.
  const settings = {
    disableAllHooks: false,
    permissions: { ask: ["Bash", ...PATH_FIELDS.keys()] },
    hooks: { PreToolUse: hook, PermissionRequest: hook },
  };
  return [
    ...["--permission-mode", "default", "--disallowedTools", `${UNSUPERVISED_TOOLS},${ISOLATED_SUBAGENTS}`],
    ...["--settings", JSON.stringify(settings)],
  ];
}

function turnEnvironment({ env, settings, effort }: Turn): Environment {
  const commandMs = String(longestCommandMs(settings));
  const unproxied = [env.no_proxy ?? env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
  const hasProxy = Object.keys(env).some((name) => /^https?_proxy$/i.test(name));
  return {
    ...env,
    // A proxy cannot reach the hook on this machine's loopback.
    ...(hasProxy && { NO_PROXY: unproxied, no_proxy: unproxied }),
    // The variable beats the flag.
    ...(effort && env.CLAUDE_CODE_EFFORT_LEVEL && { CLAUDE_CODE_EFFORT_LEVEL: effort }),
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
    // Memory is kept for each folder, outside it, and this folder is gone after the task.
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
    BASH_DEFAULT_TIMEOUT_MS: commandMs,
    BASH_MAX_TIMEOUT_MS: commandMs,
  };
}
