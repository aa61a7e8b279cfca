import { createHash } from "node:crypto";
import type { AgentFailure, TurnResult } from "@shonin/core/agent/events";
import { claudeShellsFor } from "@shonin/core/guard/ancestry";
import type { ToolRules } from "@shonin/core/guard/tool-rules";
import type { Command } from "@shonin/host/run/types";
import type { Turn } from "../agent.ts";
import { type AncestryTracker, trackAncestry } from "../ancestry.ts";
import { type Guarded, type Hook, type HookInput, judge, startHook } from "../hook.ts";
import { watchBlockingHooks } from "./blocking-hooks.ts";
import { findHookPolicy, HOOK_NOT_CALLED } from "./hook-policy.ts";
import type { Input } from "./input.ts";
import { answerRequests, investigating } from "./investigate.ts";
import { turnEnvironment } from "./invocation.ts";
import { removeSettingsFile, settingsArguments, turnSettingsPath } from "./login-settings.ts";
import type { Message } from "./messages.ts";
import { denyFlags, guardedBy, heedsOnlyManagedRules, READ_ONLY, rulesOf } from "./permissions.ts";
import { parseSettings, REPOSITORY_SETTINGS, readSettingsFiles } from "./settings-files.ts";
import type { Stream } from "./stream.ts";

/** What holds one turn to its permissions. */
export type Guard = {
  /** Why the CLI must not be started. */
  obstacle: AgentFailure | null;
  arguments: string[];
  onSpawn: Command["onSpawn"];
  /** Takes each line that the CLI prints. */
  read(line: string): void;
  /** Takes each message of the CLI, some of which ask for permission. */
  answer(message: Message): void;
  /** The CLI is deciding on calls, and has not asked the hook. */
  isBypassed(): boolean;
  /** The turn's result, unless what the guard saw makes it another. */
  review(result: TurnResult): TurnResult;
  close(): Promise<void>;
};

export async function startGuard(turn: Turn, stream: Stream, input: Input): Promise<Guard> {
  const { folder } = turn;
  const env = turnEnvironment(turn);
  const tracker = trackAncestry("claude");
  const blockingHooks = watchBlockingHooks();
  const [files, approved] = await Promise.all([
    readSettingsFiles(folder, env),
    turn.readApproved(REPOSITORY_SETTINGS).then((texts) => Object.values(texts).map(parseSettings)),
  ]);
  // Under such a policy our `ask` rules count for nothing, and the CLI could run a command unasked.
  const investigate = heedsOnlyManagedRules(files) ? undefined : turn.investigate;
  const rules = rulesOf(files, approved);
  const hook = turn.access === "write" ? await serveHook(turn, stream, rules, tracker) : null;
  const { flags, settings } = hook
    ? guardedBy(hook.url, files, rules)
    : investigate
      ? await investigating(turn, rules)
      : READ_ONLY;
  const isBypassed = (): boolean => hook !== null && !hook.wasCalled() && stream.calls.hasDecided();

  const path = turnSettingsPath(folder);
  async function close(): Promise<void> {
    await hook?.close();
    await removeSettingsFile(path);
  }
  const ownSettings = await settingsArguments(settings, files, path, env).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return {
    obstacle: hook && findHookPolicy(files, hook.url),
    arguments: [...flags, ...denyFlags(approved), ...ownSettings],
    onSpawn: tracker.onSpawn,
    read: blockingHooks.read,
    answer: investigate ? answerRequests(turn, investigate, { rules, stream, input }) : () => {},
    isBypassed,
    review(result) {
      const failure =
        isBypassed() && !turn.signal.aborted ? HOOK_NOT_CALLED : blockingHooks.failureOf(result);
      if (!failure) return result;
      const { finalMessage: _, ...reported } = { finalMessage: "", ...result };
      return { ...reported, failure };
    },
    close,
  };
}

function serveHook(turn: Turn, stream: Stream, rules: ToolRules, tracker: AncestryTracker): Promise<Hook> {
  const { folder, settings, env } = turn;
  const guarded: Guarded = {
    folder,
    settings,
    rules,
    home: env.HOME,
    ancestry: async (command) => [...claudeShellsFor(command, env.SHELL), ...(await tracker.ancestry())],
  };
  // A request for permission does not say which call it is about, but follows that call's PreToolUse.
  const ids = new Map<string, string>();
  return startHook(
    (call) => {
      if (call.tool_use_id) ids.set(digestOf(call), call.tool_use_id);
      return judge({ ...call, needsPermission: call.hook_event_name === "PermissionRequest" }, guarded);
    },
    (call, denial) => {
      const id = call.tool_use_id ?? ids.get(digestOf(call));
      if (id) stream.calls.deniedByHook(id, denial);
    },
  );
}

function digestOf({ tool_name, tool_input }: HookInput): string {
  return createHash("sha256")
    .update(JSON.stringify([tool_name, tool_input]))
    .digest("base64");
}
