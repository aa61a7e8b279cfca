import { FILE_TOOLS, type ToolRules } from "@shonin/core/guard/tool-rules";
import type { Environment, ResumePlace } from "../agent.ts";
import { settingsArguments } from "./login-settings.ts";
import { allOf, type ClaudeSettings, readSettingsFiles, type SettingsFiles } from "./settings-files.ts";

export type Permissions = { flags: string[]; settings: object };

/** These work after the turn, outside its folder, or run commands that the hook does not read. */
const UNSUPERVISED_TOOLS =
  "CronCreate,CronDelete,CronList,ScheduleWakeup,RemoteTrigger,EnterWorktree,ExitWorktree,Monitor,PowerShell,Workflow,SendMessage";
export const ISOLATED_SUBAGENTS = "Agent(isolation:worktree),Agent(isolation:remote)";
const EDIT_TOOLS = [...FILE_TOOLS].filter(([, { kind }]) => kind === "Edit").map(([tool]) => tool);

export const READING_TOOLS: string[] = ["Read", "Glob", "Grep", "Skill", "Agent"];

// Limiting the tools is not enough: a subagent's worktree, an MCP server or a hook would still write.
export const READ_ONLY: Permissions = {
  flags: [
    ...["--permission-mode", "dontAsk", "--tools", READING_TOOLS.join()],
    ...["--disallowedTools", ISOLATED_SUBAGENTS, "--strict-mcp-config"],
  ],
  settings: { disableAllHooks: true, disableSkillShellExecution: true },
};

export function guardedBy(url: string, { repository }: SettingsFiles, rules: ToolRules): Permissions {
  const hooks = [{ type: "http", url, timeout: 30 }];
  const always = [{ matcher: "*", hooks }];
  // The CLI would follow a rule that the agent wrote. An `ask` rule outranks it, and brings the call to the hook.
  const unapproved = repository
    .flatMap(({ settings }) => settings.permissions.allow)
    .filter((rule) => !rules.allow.includes(rule));
  return {
    flags: [
      "--permission-mode",
      "default",
      "--disallowedTools",
      `${UNSUPERVISED_TOOLS},${ISOLATED_SUBAGENTS}`,
    ],
    // One invalid field makes the CLI drop all of these settings, silently.
    settings: {
      disableAllHooks: false,
      // Hooks fail open. These rules close that: nobody but the hook can answer, so without it the tool is denied.
      permissions: { ask: ["Bash", ...EDIT_TOOLS, ...unapproved] },
      // With the CLI's own sandbox on, a command could skip the rule for Bash, and hooks go through its proxy.
      sandbox: { autoAllowBashIfSandboxed: false, network: { allowedDomains: [new URL(url).host] } },
      hooks: {
        PreToolUse: always,
        PermissionRequest: always,
        UserPromptSubmit: [{ hooks }],
        ConfigChange: [{ matcher: "user_settings|project_settings|local_settings", hooks }],
      },
    },
  };
}

/** The hook is not told why the CLI asks, and our own rules make it ask always, so it reads the rules itself. */
export function rulesOf(files: SettingsFiles, approved: ClaudeSettings[]): ToolRules {
  const all = [...allOf(files).map((file) => file.settings), ...approved];
  const managed = files.managed.map((file) => file.settings);
  const trusted = heedsOnlyManagedRules(files) ? managed : [...managed, files.user.settings, ...approved];
  const hasSandbox = all.some(({ sandbox }) => sandbox.enabled);
  return {
    allow: trusted.flatMap(({ permissions }) => permissions.allow),
    ask: [
      ...all.flatMap(({ permissions }) => permissions.ask),
      ...(hasSandbox ? ["Bash(dangerouslyDisableSandbox:true)"] : []),
    ],
  };
}

/** The folder may lack these rules. Each has its own flag, so that a malformed one takes no other with it. */
export function denyFlags(approved: ClaudeSettings[]): string[] {
  return approved.flatMap(({ permissions }) => permissions.deny).map((rule) => `--disallowedTools=${rule}`);
}

export function heedsOnlyManagedRules({ managed }: SettingsFiles): boolean {
  return managed.some(({ settings }) => settings.allowManagedPermissionRulesOnly === true);
}

/** For a person at the CLI's own screen, where there is no guard and no isolation. */
export async function attachArguments(place: ResumePlace, env: Environment): Promise<string[]> {
  if (place.hasEditedSettings) return ["--setting-sources=user"];
  // The file outlasts the session, so it is beside the folder, where no later step can read it.
  const path = `${place.folder}.settings.json`;
  return settingsArguments({}, await readSettingsFiles(place.folder, env), path, env);
}
