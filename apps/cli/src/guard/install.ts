import { print, printJson, warn } from "../terminal/output.ts";
import { hookCommand } from "./hook-command.ts";
import { editSettings, type Scope, settingsPath } from "./settings-file.ts";
import { disablesHooks, withHook, withoutHook } from "./settings-text.ts";

type Options = Scope & { json?: boolean };

export async function install(options: Options): Promise<void> {
  const path = await settingsPath(options);
  const { command, isPortable } = hookCommand();
  const { changed, text } = await editSettings(path, (before) => withHook(before, command));
  const warnings: string[] = [];
  if (!isPortable) {
    const sharing = options.user ? "" : " Do not commit it: for a teammate it would deny every command.";
    warnings.push(
      `shonin is not on PATH, so the hook names this machine's paths.${sharing} Put shonin on PATH, and run this again.`,
    );
  }
  if (text !== null && disablesHooks(text))
    warnings.push("That file sets disableAllHooks, so the guard will not run until you remove it.");

  if (options.json) return printJson({ path, changed, command, warnings });
  print(changed ? `Installed the guard in ${path}` : `The guard is already in ${path}`);
  if (changed && isPortable && !options.user)
    print("Whoever shares this file needs shonin on PATH: without it, every Bash command is denied.");
  for (const warning of warnings) warn(warning);
}

export async function uninstall(options: Options): Promise<void> {
  const path = await settingsPath(options);
  const { changed } = await editSettings(path, withoutHook);
  if (options.json) return printJson({ path, changed });
  print(changed ? `Removed the guard from ${path}` : `The guard is not in ${path}`);
}
