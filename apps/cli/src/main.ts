import { loadHook } from "./guard/load-hook.ts";

// Built as CommonJS: the guard runs before each of an agent's commands, and starting Node's loader
// for ES modules would take much of its time.
if (process.argv.length === 3 && process.argv[2] === "guard" && !isTerminal()) void runHook();
else void import("./cli.ts");

/** Claude Code runs the command after any exit code but 2. */
async function runHook(): Promise<void> {
  try {
    process.exit((await loadHook().isAllowed()) ? 0 : 2);
  } catch (error) {
    console.error(`shonin guard failed, so this call is denied. Reinstall shonin.\n${error}`);
    process.exit(2);
  }
}

/** node:tty is slow to load, and a pipe needs no asking. */
function isTerminal(): boolean {
  return require("node:fs").fstatSync(0).isCharacterDevice() && require("node:tty").isatty(0);
}
