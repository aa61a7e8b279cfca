import { RUN_VARIABLE } from "./marker.ts";
import type { Launch } from "./spawn.ts";
import type { Command } from "./types.ts";

/** Programs that set the stage and then run the rest of their arguments. */
export type Wrapper = {
  argv: readonly string[];
  /** What they need, and the command must not get. */
  env: Readonly<Record<string, string | undefined>>;
  /** They make a PID namespace, whose first process is the launcher. */
  isIsolated: boolean;
};

/** The launcher writes a line here as the command starts. In a namespace, a second one has its exit code. */
export const REPORT_FD = 5;

const CHECK = `[ -x "$1" ] || { echo "$1 is out of this command's view." >&2; exit 1; }; shift`;
const START = `echo >&5 && exec "$@" >&3 2>&4 3>&- 4>&- 5>&-`;
// A namespace dies with its first process, which would cut short the grace of the command's children.
// So the launcher stays, deaf to signals as every first process is, until its report is closed.
const START_AND_STAY = `(${START}); echo $? >&5; exec 3>&- 4>&-; read -r _ <&5`;

/** What a shell, bubblewrap or systemd-run sets, resets or acts on. */
const DISTURBED = "_ IFS INVOCATION_ID LINENO OLDPWD OPTIND PPID PS1 PS2 PS4 PWD SHELLOPTS SHLVL".split(" ");

/**
 * Puts a small shell script between the wrappers and the command. The command's output has descriptors
 * of its own, so what a wrapper says is never taken for it.
 */
export function planLaunch(command: Command, programPath: string, runId: string, wrapper: Wrapper): Launch {
  const removed = [...DISTURBED, ...Object.keys(wrapper.env)];
  const env: Record<string, string> = {};
  // Any user can read arguments, so only what would not survive the shell travels in them.
  const restored: string[] = [];
  for (const [name, value] of Object.entries({ ...command.env, [RUN_VARIABLE]: runId })) {
    if (removed.includes(name) || !/^[A-Za-z_]\w*$/.test(name)) restored.push(`${name}=${value}`);
    else env[name] = value;
  }
  for (const [name, value] of Object.entries(wrapper.env)) if (value !== undefined) env[name] = value;

  const script = `${CHECK}; ${wrapper.isIsolated ? START_AND_STAY : START}`;
  const restore = ["/usr/bin/env", ...removed.flatMap((name) => ["-u", name]), "--", ...restored];
  // `env` would take such a program for one more variable.
  const shield = command.argv[0].includes("=") ? ["/usr/bin/nice", "-n", "0"] : [];
  const launcher = ["/bin/sh", "-c", script, "shonin", programPath, ...restore, ...shield, ...command.argv];
  const [program = "", ...args] = [...wrapper.argv, ...launcher];
  return { argv: [program, ...args], env, stdio: ["pipe", "pipe", "stdout", "stderr", "pipe"] };
}
