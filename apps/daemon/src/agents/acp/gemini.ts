import { readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import type { TurnResult } from "@shonin/core/agent/events";
import { parseJson } from "@shonin/core/text/json";
import { z } from "zod";
import type { Agent, AgentIdentity, Environment, ResumeCommand, Turn } from "../agent.ts";
import { agentProgram } from "../program.ts";
import { type Launch, type Patience, withAccount } from "./launch.ts";
import { runTurn } from "./turn.ts";

const manifest = z.object({ name: z.literal("@google/gemini-cli"), version: z.string() });

/** Gemini CLI, logged in as it would be in the daemon's own environment. */
export function createGemini(daemonEnv: NodeJS.ProcessEnv, patience: Patience = {}): Agent {
  const { locate, missing } = agentProgram(daemonEnv, {
    name: "gemini",
    variable: "SHONIN_GEMINI_BIN",
    npmPackage: "@google/gemini-cli",
  });
  const loginAdvice = daemonEnv.GEMINI_API_KEY
    ? "Correct or unset GEMINI_API_KEY in the daemon's environment, and restart the daemon."
    : "Run `gemini` once and log in, or set GEMINI_API_KEY in the daemon's environment.";

  return {
    async identify(env: Environment): Promise<AgentIdentity> {
      const program = await locate(env);
      return {
        name: "gemini",
        version: program && (await versionOf(program)),
        login: daemonEnv.GEMINI_API_KEY
          ? "the API key in GEMINI_API_KEY, unless Gemini CLI's settings choose another login"
          : `the login in ${join(daemonEnv.GEMINI_CLI_HOME || env.HOME || "~", ".gemini")}`,
        billing: "unknown",
        // A rule in the user's or the repository's settings lets a command run without asking.
        lacks: ["cost", "guard"],
        problem: program ? null : missing,
      };
    },
    async takeTurn(turn: Turn): Promise<TurnResult> {
      const program = await locate(turn.env);
      if (!program) return { conversationCostUsd: null, failure: { kind: "setup", message: missing } };
      const mode = turn.access === "read" ? "plan" : "default";
      const model = turn.model === null ? [] : ["--model", turn.model];
      const launch: Launch = {
        title: "Gemini CLI",
        name: "gemini",
        argv: [program, "--acp", "--skip-trust", "--approval-mode", mode, ...model],
        env: forProtocol(geminiEnvironment(daemonEnv, turn.env)),
        hasModel: true,
        marksResponses: true,
        loginAdvice,
      };
      return runTurn(launch, turn, patience);
    },
    async resumeCommand(conversationId: string, env: Environment): Promise<ResumeCommand | null> {
      const program = await locate(env);
      if (!program) return null;
      return { argv: [program, "--resume", conversationId], env: geminiEnvironment(daemonEnv, env) };
    },
  };
}

function geminiEnvironment(daemonEnv: NodeJS.ProcessEnv, stepEnv: Environment): Environment {
  return withAccount(daemonEnv, stepEnv, (name) => /^(GEMINI|GOOGLE)_/.test(name));
}

function forProtocol(env: Environment): Environment {
  return {
    // With a key alone, the CLI opens a new session but refuses to load one. Naming the usual address mends that.
    ...(env.GEMINI_API_KEY && { GOOGLE_GEMINI_BASE_URL: "https://generativelanguage.googleapis.com" }),
    ...env,
    // It would start itself again, with a heap of half the machine's memory.
    GEMINI_CLI_NO_RELAUNCH: "1",
  };
}

/** From its package, since `gemini --version` takes seconds. */
async function versionOf(program: string): Promise<string> {
  const text = await readFile(join(await realpath(program), "../../package.json"), "utf8").catch(() => "");
  return manifest.safeParse(parseJson(text)).data?.version ?? "unknown";
}
