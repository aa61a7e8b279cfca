export const accountAgents = ["claude", "codex", "gemini", "acp"] as const;

export type AccountAgent = (typeof accountAgents)[number];

/** What points each CLI at a configuration folder. An unknown ACP agent has only its variables. */
export const folderVariables: Record<AccountAgent, string | null> = {
  claude: "CLAUDE_CONFIG_DIR",
  codex: "CODEX_HOME",
  gemini: "GEMINI_CLI_HOME",
  acp: null,
};
