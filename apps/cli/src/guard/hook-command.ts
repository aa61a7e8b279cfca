import { existsSync, realpathSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { shellWord } from "@shonin/core/text/shell-word";

/** Claude Code runs the command after any failure but exit 2, so a missing or broken shonin must give 2 as well. */
const ARGUMENTS = "guard || exit 2";

/** What a settings file should run. It names this machine's paths only if `shonin` is not on PATH. */
export function hookCommand(): { command: string; isPortable: boolean } {
  const isPortable = isOnPath();
  const program = isPortable
    ? "shonin"
    : [process.execPath, realpathSync(process.argv[1] ?? "")].map(shellWord).join(" ");
  return { command: `${program} ${ARGUMENTS}`, isPortable };
}

/** Whether `install` wrote this, on any machine. */
export function isHookCommand(command: unknown): boolean {
  return typeof command === "string" && /^(shonin|'.*' '.*\/shonin\.js') guard \|\| exit 2$/s.test(command);
}

/** npx and npm scripts add folders that Claude Code's own PATH will lack. */
function isOnPath(): boolean {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.endsWith("node_modules/.bin"))
    .some((folder) => existsSync(join(folder, "shonin")));
}
