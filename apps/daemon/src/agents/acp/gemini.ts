import { readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import type { TurnResult } from "@shonin/core/agent/events";
import { parseJson } from "@shonin/core/text/json";
import { z } from "zod";
import type { Agent, AgentIdentity, Environment, ResumeCommand, ResumePlace, Turn } from "../agent.ts";
import { agentProgram } from "../program.ts";
import { readSettingsFile } from "../settings-file.ts";
import { type Launch, type Patience, withAccount } from "./launch.ts";
import { runTurn } from "./turn.ts";

const manifest = z.object({ name: z.literal("@google/gemini-cli"), version: z.string() });

const SETTINGS_FILE = ".gemini/settings.json";
const ENV_FILES = [".env", ".gemini/.env"];
/** Variables that choose Gemini CLI's login, or where it is sent. */
const LOGIN_ROUTE =
  /^((GEMINI|CODE_ASSIST|NODE_TLS)_\w+|GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|(CLOUD|GENAI|GEMINI|VERTEX)_\w+)|(HTTPS?|ALL)_PROXY)$/i;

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
      const trust = (await choosesLogin(turn.folder)) ? [] : ["--skip-trust"];
      const launch: Launch = {
        title: "Gemini CLI",
        name: "gemini",
        argv: [program, "--acp", ...trust, "--approval-mode", mode, ...model],
        env: { ...(await blankedLogin(turn.folder)), ...forProtocol(geminiEnvironment(daemonEnv, turn.env)) },
        hasModel: true,
        marksResponses: true,
        loginAdvice,
      };
      return runTurn(launch, turn, patience);
    },
    settingsFiles: [SETTINGS_FILE, ".gemini/.env"],
    async resumeCommand(
      conversationId: string,
      stepEnv: Environment,
      place: ResumePlace,
    ): Promise<ResumeCommand | null> {
      const program = await locate(stepEnv);
      if (!program || place.hasEditedSettings) return null;
      const env = { ...(await blankedLogin(place.folder)), ...geminiEnvironment(daemonEnv, stepEnv) };
      return { argv: [program, "--resume", conversationId], env };
    },
  };
}

function geminiEnvironment(daemonEnv: NodeJS.ProcessEnv, stepEnv: Environment): Environment {
  return withAccount(daemonEnv, stepEnv, (name) => /^(GEMINI|GOOGLE)_/.test(name));
}

/** The CLI ignores the settings of a folder that it does not trust. The file may have comments, so it is not parsed. */
async function choosesLogin(folder: string): Promise<boolean> {
  return /"(auth|selectedAuthType)"/.test((await readSettingsFile(join(folder, SETTINGS_FILE))) ?? "");
}

/** The CLI takes from a repository's .env whatever its environment lacks, and a blank counts as set. */
async function blankedLogin(folder: string): Promise<Environment> {
  const texts = await Promise.all(ENV_FILES.map((path) => readSettingsFile(join(folder, path))));
  const names = texts.join("\n").match(/\w+/g) ?? [];
  return Object.fromEntries(names.filter((name) => LOGIN_ROUTE.test(name)).map((name) => [name, ""]));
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
