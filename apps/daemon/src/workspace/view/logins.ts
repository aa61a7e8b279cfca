import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "@shonin/core/project/settings";
import type { Opening } from "./caches.ts";
import { childrenOf, locate, makeFolder, pathsIn, readSmallFile, type Variables } from "./paths.ts";

type Cli = {
  /** Where it keeps its login and its conversations. */
  folders(env: Variables): string[];
  /** Settings that are made if they are missing, so that they can be held read-only. Null is a folder. */
  placeholders?: Record<string, string | null>;
  /** What it reads outside those folders. */
  reads?(env: Variables): string[];
};

const CLIS: Record<string, Cli> = {
  claude: {
    folders: (env) => [env.CLAUDE_CONFIG_DIR || "~/.claude"],
    placeholders: { "settings.json": "{}\n", agents: null, commands: null, skills: null },
    reads: (env) => ["~/.claude/local", ...(env.CLAUDE_CONFIG_DIR ? [] : ["~/.claude.json"])],
  },
  codex: {
    folders: (env) => [env.CODEX_HOME || "~/.codex"],
    placeholders: { "config.toml": "", rules: null },
    reads: () => ["~/.codex/packages"],
  },
  gemini: {
    folders: (env) => [join(env.GEMINI_CLI_HOME || "~", ".gemini")],
    placeholders: { "settings.json": "{}\n", extensions: null, policies: null },
  },
  opencode: {
    folders: () => ["~/.local/share/opencode", "~/.local/state/opencode"],
    reads: () => ["~/.config/opencode"],
  },
  goose: {
    folders: () => ["~/.local/share/goose", "~/.local/state/goose"],
    reads: () => ["~/.config/goose"],
  },
  copilot: { folders: () => ["~/.copilot"], reads: () => ["~/.config/github-copilot"] },
  cursor: { folders: () => ["~/.cursor", "~/.config/cursor"] },
  qwen: { folders: () => ["~/.qwen"] },
};

/** What, in a CLI's folder, decides what it may do or what it runs. */
const SETTINGS =
  /settings.*\.json$|^(\.claude|\.?mcp|config|hooks|trusted\w+)\.json$|\.(md|toml|sh|[cm]?js|ts|py)$|^\.env$|^(agents|bin|commands|extensions|hooks|local|output-styles|packages|plugins|policies|prompts|rules|scripts|skills)$/;

/** Each is found in the agent's variables or in its settings, when the model is served there. */
const CLOUDS = [
  {
    sign: /CLAUDE_CODE_USE_(BEDROCK|MANTLE|ANTHROPIC_AWS)"?\s*:\s*"?(1|true|yes|on)|^\s*model_provider\s*=.*bedrock/im,
    readOnly: ["~/.aws"],
    writable: ["~/.aws/sso/cache", "~/.aws/cli/cache", "~/.aws/login/cache"],
  },
  {
    sign: /(CLAUDE_CODE_USE_VERTEX|GOOGLE_GENAI_USE_VERTEXAI)"?\s*:\s*"?(1|true|yes|on)|"vertex-ai"/i,
    readOnly: ["~/.config/gcloud"],
    writable: [],
  },
  {
    sign: /CLAUDE_CODE_USE_FOUNDRY"?\s*:\s*"?(1|true|yes|on)/i,
    readOnly: ["~/.azure/cliextensions", "~/.azure/config"],
    writable: ["~/.azure"],
  },
];

/** Every agent's login, with the profiles that people keep beside the usual folders. A lock may vanish before it is mounted. */
export function loginStores(home: string, daemonEnv: Variables): string[] {
  const usual = Object.values(CLIS).flatMap(({ folders, reads }) => [
    ...folders({}),
    ...folders(daemonEnv),
    ...(reads?.({}).filter((path) => path.startsWith("~/.config/")) ?? []),
  ]);
  return [
    ...[...usual, "~/.local/share/shonin-accounts"].map((path) => locate(path, home, daemonEnv)),
    ...childrenOf(home, /^\.(claude|codex|gemini)(?!.*\.(lock$|tmp\b))[-_.]/),
  ];
}

/**
 * The login of the task's own agent. Its folder must be writable as a whole, since a refreshed token is renamed
 * into it, and one that could not be saved would sign the user out.
 */
export function openLogin(
  { agent, agentCommand }: Pick<Settings, "agent" | "agentCommand">,
  home: string,
  env: Variables,
): Opening {
  const words = agent === "acp" ? (agentCommand || "").split(/\W+/) : [agent];
  const cli = Object.entries(CLIS).find(([name]) => words.includes(name))?.[1];
  if (!cli) return { writable: [], readOnly: [], made: [] };
  const at = (paths: string[]): string[] => paths.map((path) => locate(path, home, env));

  const folders = at(cli.folders(env));
  const made = folders.flatMap((folder) => [...makeFolder(folder), ...furnish(folder, cli)]);
  const settings = folders.flatMap((folder) => childrenOf(folder, SETTINGS));
  const choices = [
    JSON.stringify(env),
    ...settings.filter((path) => /\/(settings\.json|config\.toml)$/.test(path)).map(readSmallFile),
  ];
  const clouds = CLOUDS.filter(({ sign }) => choices.some((text) => sign.test(text)));
  return {
    made,
    writable: [...folders, ...at(clouds.flatMap(({ writable }) => writable))],
    readOnly: [
      ...settings,
      ...at([...(cli.reads?.(env) ?? []), ...clouds.flatMap(({ readOnly }) => readOnly)]),
      ...pathsIn(env, /^CLAUDE_CODE_CLIENT_(CERT|KEY)$/),
    ],
  };
}

function furnish(folder: string, { placeholders = {} }: Cli): string[] {
  return Object.entries(placeholders).flatMap(([name, text]) => {
    const path = join(folder, name);
    if (existsSync(path)) return [];
    if (text === null) return makeFolder(path);
    try {
      writeFileSync(path, text, { flag: "wx" });
      return [path];
    } catch {
      // Another step made it first, or the folder is read-only as it is.
      return [];
    }
  });
}
