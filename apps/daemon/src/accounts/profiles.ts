import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Profile } from "@shonin/core/api/accounts";

const signs: [agent: Profile["agent"], files: string[]][] = [
  ["claude", [".credentials.json", ".claude.json", "settings.json", "history.jsonl"]],
  ["codex", ["auth.json", "config.toml"]],
  // Gemini CLI is pointed at the folder above its own.
  ["gemini", [".gemini/oauth_creds.json", ".gemini/settings.json"]],
];

/** Configuration folders such as ~/.claude-work, known by which files are there. No file is opened. */
export async function findProfiles(home: string): Promise<Profile[]> {
  const names = (await readdir(home).catch(() => [])).sort();
  return signs.flatMap(([agent, files]) =>
    names
      .filter((name) => name.startsWith(`.${agent}`))
      .map((name) => ({
        agent,
        folder: name === ".gemini" ? home : join(home, name),
        label: name.slice(agent.length + 1).replace(/^[-_.]+/, "") || agent,
      }))
      .filter(({ folder }) => files.some((file) => existsSync(join(folder, file)))),
  );
}
