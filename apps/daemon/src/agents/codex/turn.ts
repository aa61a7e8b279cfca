import { randomUUID } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { AgentEvent, AgentFailure, TurnResult } from "@shonin/core/agent/events";
import { shellFor } from "@shonin/core/guard/ancestry";
import type { Denial } from "@shonin/core/guard/denial";
import { mediaTypeOf } from "@shonin/core/text/picture";
import type { Turn } from "../agent.ts";
import { trackAncestry } from "../ancestry.ts";
import { type Guarded, type HookInput, startHook } from "../hook.ts";
import { readStderrLine } from "../stderr.ts";
import { summaryOf } from "../summary.ts";
import { type Patience, type Reader, supervise } from "../supervise.ts";
import { judgeCodexCall, patchedPaths } from "./guard.ts";
import { hookArguments } from "./hook-config.ts";
import type { Install } from "./install.ts";
import { invocationFor } from "./invocation.ts";
import { failureOf, isOverBudget } from "./outcome.ts";
import { readThreadTokens } from "./rollout.ts";
import { readStdoutLine, type Stream, startStream } from "./stream.ts";

const UNGUARDED: AgentFailure = {
  kind: "setup",
  message:
    "Codex did not confirm that it would run shonin's guard, so it was not started. Update Codex, and check that its configuration loads and that no managed policy turns hooks off.",
};

/** `asked` is the same Codex, for questions that are put to it outside the step. */
type Installs = { install: Install; asked: Install };

/** Rejects only if one of the turn's own callbacks does, and only once the CLI is stopped. */
export async function runTurn(
  { install, asked }: Installs,
  turn: Turn,
  patience: Patience,
): Promise<TurnResult> {
  const stream = startStream(randomUUID().slice(0, 8));
  const denials: AgentEvent[] = [];
  const { ancestry, onSpawn } = trackAncestry("codex");
  const guarded: Guarded = {
    folder: turn.folder,
    settings: turn.settings,
    rules: install.config.rules,
    ancestry: async (command) => [
      shellFor(command),
      shellFor(command, turn.env.SHELL),
      ...(await ancestry()),
    ],
  };
  const scratch = await mkdtemp(join(tmpdir(), "shonin-codex-"));
  const server = await startHook(
    (call) => judgeCodexCall(call, guarded),
    (call, denial) => denials.push(denialOf(call, denial)),
  );
  try {
    const hook = turn.access === "write" ? await hookArguments(asked, turn, server.url) : null;
    if (turn.access === "write" && !hook && !turn.signal.aborted)
      return { conversationCostUsd: null, failure: UNGUARDED };
    const pictures = await savePictures(turn.pictures, scratch);
    const invocation = { ...invocationFor(install, turn, { hook, pictures }), onSpawn };
    const supervised = await supervise(invocation, turn, readerOf(install, stream, turn, denials), patience);
    await countTokens(install, stream);
    const failure = failureOf({ install, turn, stream, ...supervised });
    const spent = {
      conversationCostUsd: null,
      ...(stream.tokens > 0 && { conversationTokens: stream.tokens }),
    };
    return { ...spent, ...(failure ? { failure } : stream.messages.answer(turn.access)) };
  } finally {
    await server.close();
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Codex prints no item for a denied call, so the guard's denials go out ahead of its next line. */
function readerOf(install: Install, stream: Stream, turn: Turn, denials: AgentEvent[]): Reader {
  return {
    async read(line, output) {
      const known = stream.threadId;
      const events = (output === "stdout" ? readStdoutLine : readStderrLine)(stream, line);
      const { threadId } = stream;
      if (threadId !== null && threadId !== known && threadId !== turn.conversation.id)
        await turn.nameConversation(threadId);
      if (events.some(({ type }) => type === "tool_call")) await countTokens(install, stream);
      return [...denials.splice(0), ...events];
    },
    result: () => stream.result,
    isHopeless: () => !stream.result && isOverBudget(turn, stream),
  };
}

async function countTokens({ home }: Install, stream: Stream): Promise<void> {
  if (stream.threadId) stream.tokens = Math.max(stream.tokens, await readThreadTokens(home, stream.threadId));
}

function denialOf(call: HookInput, { reason, fix, grant }: Denial): AgentEvent {
  const isPatch = call.tool_name === "apply_patch";
  const summary = summaryOf(isPatch ? patchedPaths(call).join(", ") : String(call.tool_input.command ?? ""));
  return {
    type: "tool_denied",
    tool: isPatch ? "Edit" : call.tool_name,
    summary,
    reason,
    fix,
    ...(grant && { grant }),
  };
}

function savePictures(pictures: Buffer[], folder: string): Promise<string[]> {
  return Promise.all(
    pictures.map(async (bytes, index) => {
      const path = join(folder, `${index + 1}.${mediaTypeOf(bytes).split("/")[1]}`);
      await writeFile(path, bytes);
      return path;
    }),
  );
}
