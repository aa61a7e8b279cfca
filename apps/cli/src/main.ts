import { loadCompiled } from "./load-compiled.ts";

type Hook = typeof import("./guard/hook.ts");

const args = process.argv.slice(2);

// Built as CommonJS: the guard runs before each of an agent's commands, and starting Node's loader
// for ES modules would take much of its time.
if (args.length === 1 && args[0] === "guard" && !isTerminal()) void runHook();
else if (isQuick()) require("./quick.js");
else void import("./cli.ts");

/** Claude Code runs the command after any exit code but 2. */
async function runHook(): Promise<void> {
  try {
    process.exit((await loadCompiled<Hook>("guard.js").isAllowed()) ? 0 : 2);
  } catch (error) {
    console.error(`shonin guard failed, so this call is denied. Reinstall shonin.\n${error}`);
    process.exit(2);
  }
}

/** quick.js is cli.ts with one command in it, for what people run many times a day. */
function isQuick(): boolean {
  return args[0] === "list" || args.every((word) => word.startsWith("-"));
}

/** node:tty is slow to load, and a pipe needs no asking. */
function isTerminal(): boolean {
  return require("node:fs").fstatSync(0).isCharacterDevice() && require("node:tty").isatty(0);
}
