import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { DenyRule } from "@shonin/core/project/settings";

/** The `deny` rules of the nearest shonin.toml, from `cwd` up to its repository's root. */
export async function projectRules(cwd: string): Promise<DenyRule[]> {
  const path = nearestSettings(resolve(cwd));
  if (path === null) return [];
  const text = readFileSync(path, "utf8");
  // `shonin init` writes `deny` in a comment.
  if (
    !text
      .replaceAll("\0", "")
      .replace(/^[ \t]*#.*/gm, "")
      .includes("deny")
  )
    return [];
  const plain = await plainRules(text);
  if (plain) return plain;
  const { parseSettingsFile } = await import("@shonin/core/project/settings-file");
  const parsed = parseSettingsFile(text);
  if ("error" in parsed) throw new Error(`Mend ${path}, whose deny rules cannot be read:\n${parsed.error}`);
  return parsed.settings.deny ?? [];
}

/** Null for anything but well-formed rules. Only then is the schema loaded, which doubles the hook's time. */
async function plainRules(text: string): Promise<DenyRule[] | null> {
  const { parse } = await import("smol-toml");
  try {
    const { deny }: Record<string, unknown> = parse(text);
    return Array.isArray(deny) && deny.every(isRule) ? deny : null;
  } catch {
    return null;
  }
}

function isRule(rule: Record<string, unknown>): rule is DenyRule {
  return [rule.command, rule.reason].every((value) => typeof value === "string" && value.trim() !== "");
}

function nearestSettings(folder: string): string | null {
  const path = join(folder, "shonin.toml");
  if (existsSync(path)) return path;
  const isTop = dirname(folder) === folder || existsSync(join(folder, ".git"));
  return isTop ? null : nearestSettings(dirname(folder));
}
