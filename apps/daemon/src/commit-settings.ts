import { detectionFiles, detectSettings } from "@shonin/core/project/detect";
import { noticeOutsidePaths } from "@shonin/core/project/detectors/outside-paths";
import type { SettingsPatch } from "@shonin/core/project/settings";
import { parseSettingsFile } from "@shonin/core/project/settings-file";
import type { Mirror } from "./git/mirror.ts";

export type CommitSettings = { file: SettingsPatch; detected: SettingsPatch; notices: string[] };

export const settingsFile = "shonin.toml";

/** The settings that a commit brings with it, and what a person should know of them. */
export async function readCommitSettings(
  mirror: Mirror,
  commit: string,
): Promise<CommitSettings | { error: string }> {
  const paths = (await mirror.listFiles(commit)).map(({ path }) => path);
  const contents = await mirror.readFiles(commit, [settingsFile, ...detectionFiles(paths)]);
  const file = parseSettingsFile(contents[settingsFile] ?? "");
  if ("error" in file) return file;
  const repo = { paths, contents };
  return { file: file.settings, detected: detectSettings(repo), notices: noticeOutsidePaths(repo) };
}
