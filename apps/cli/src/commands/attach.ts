import { spawn } from "node:child_process";
import { once } from "node:events";
import { hostname } from "node:os";
import type { Attachment } from "@shonin/core/api/attach";
import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { messageOf, UsageError } from "../exit.ts";
import { refuseInsideStep } from "../step.ts";
import { table } from "../terminal/layout.ts";
import { say, warn } from "../terminal/output.ts";
import { cyan, dim } from "../terminal/style.ts";
import { replyCommand } from "../views/denials.ts";

/** These describe the person's terminal, which the daemon knows nothing of. */
const terminalVariables =
  /^(TERM(INFO|_PROGRAM)?\w*|COLOR(TERM|FGBG)|(NO|FORCE)_COLOR|CI|LANG|LC_\w+|TMUX\w*|EDITOR|VISUAL|(GIT_)?PAGER|(WAYLAND_)?DISPLAY)$/;

export const examples = ["shonin attach 3f9a", "shonin attach 3f9a && shonin reply 3f9a"];

export function define(command: Command): void {
  command.argument("<id>", idHelp).action(attach);
}

async function attach(prefix: string): Promise<void> {
  refuseInsideStep("take over a task");
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new UsageError("`shonin attach` needs a terminal. From a script, use `shonin reply ID TEXT`.");
  }
  const { client } = await connect();
  const task = await client.getTask(prefix);
  const { id, agent } = task;
  const attachment = await client.attach(id, hostname());
  if (attachment.editedSettings.length > 0) {
    warn(
      `This task changed ${attachment.editedSettings.join(", ")}, which could run commands as you, so the repository's settings for ${agent.name} are not loaded.`,
    );
  }
  say(
    attachment.argv
      ? `Opening the conversation in ${agent.name}, in ${attachment.folder}`
      : `There is no conversation that ${agent.name} can open, so this is your shell, in ${attachment.folder}`,
    dim("shonin's guard, caps and budget do not apply here. Exit when you have finished."),
  );
  process.exitCode = await runOnTerminal(attachment);
  const steps = [
    [cyan(`shonin ${replyCommand(task)}`), dim("Test what is in the folder now")],
    [cyan(`shonin ${replyCommand(task, '"TEXT"')}`), dim("Have the agent go on from there")],
  ];
  say("", ...table(steps, "  "));
}

async function runOnTerminal({ folder, argv, env }: Attachment): Promise<number> {
  const [program = process.env.SHELL || "/bin/sh", ...args] = argv ?? [];
  const variables = [
    // The person's own key must not take the place of the account that the task bills.
    ...Object.entries(argv ? env : { ...process.env, ...env }).filter(
      ([name]) => !terminalVariables.test(name),
    ),
    ...Object.entries(process.env).filter(([name]) => terminalVariables.test(name)),
  ];
  // The terminal sends these to both processes, and they are meant for the child.
  for (const signal of ["SIGINT", "SIGQUIT"]) process.on(signal, () => {});
  const child = spawn(program, args, { cwd: folder, env: Object.fromEntries(variables), stdio: "inherit" });
  const [code] = await once(child, "exit").catch((error: unknown) => {
    throw new Error(`Cannot run ${program} in ${folder}: ${messageOf(error)}`);
  });
  return code === 0 ? 0 : 1;
}
