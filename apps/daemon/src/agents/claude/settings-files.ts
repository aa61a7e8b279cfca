import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { parseJson } from "@shonin/core/text/json";
import { z } from "zod";
import type { Environment } from "../agent.ts";
import { readSettingsFile } from "../settings-file.ts";
import { configFolder } from "./environment.ts";

export const REPOSITORY_SETTINGS: string[] = [".claude/settings.json", ".claude/settings.local.json"];

const MANAGED_FOLDER =
  process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

const strings = z.array(z.unknown()).transform((list) => list.filter((each) => typeof each === "string"));
const flag = z.boolean().optional().catch(undefined);

// One wrong field must not hide the others.
const settingsSchema = z.looseObject({
  permissions: z
    .object({ allow: strings.catch([]), ask: strings.catch([]), deny: strings.catch([]) })
    .catch({ allow: [], ask: [], deny: [] }),
  env: z.record(z.string(), z.unknown()).catch({}),
  sandbox: z.object({ enabled: flag }).catch({}),
  allowedHttpHookUrls: strings.optional().catch(undefined),
  allowManagedHooksOnly: flag,
  disableAllHooks: flag,
});

export type ClaudeSettings = z.infer<typeof settingsSchema>;
export type SettingsFile = { path: string; settings: ClaudeSettings };
export type SettingsFiles = { managed: SettingsFile[]; user: SettingsFile; repository: SettingsFile[] };

/** The settings that Claude Code would load in this folder. A missing file reads as empty. */
export async function readSettingsFiles(folder: string, env: Environment): Promise<SettingsFiles> {
  const dropIns = join(MANAGED_FOLDER, "managed-settings.d");
  const names = await readdir(dropIns).catch(() => []);
  const managed = [
    join(MANAGED_FOLDER, "managed-settings.json"),
    ...names.filter((name) => name.endsWith(".json")).map((name) => join(dropIns, name)),
    join(configFolder(env), "remote-settings.json"),
  ];
  return {
    managed: await Promise.all(managed.map(read)),
    user: await read(join(configFolder(env), "settings.json")),
    repository: await Promise.all(REPOSITORY_SETTINGS.map((path) => read(join(folder, path)))),
  };
}

export function allOf({ managed, user, repository }: SettingsFiles): SettingsFile[] {
  return [...managed, user, ...repository];
}

export function parseSettings(text: string): ClaudeSettings {
  return settingsSchema.safeParse(parseJson(text.replace(/^\uFEFF/, ""))).data ?? settingsSchema.parse({});
}

async function read(path: string): Promise<SettingsFile> {
  return { path, settings: parseSettings((await readSettingsFile(path)) ?? "") };
}
