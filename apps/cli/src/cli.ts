import { hasCode } from "@shonin/host/files/error-code";
import { CommanderError } from "commander";
import { exitCodes, Interrupted, messageOf, UsageError } from "./exit.ts";
import { buildProgram } from "./program.ts";
import { say } from "./terminal/output.ts";
import { red } from "./terminal/style.ts";

process.stdout.on("error", leaveWithReader);
// A daemon whose log is on a full disk must live to tell its clients so.
process.stderr.on("error", (error) => hasCode(error, "ENOSPC", "EDQUOT") || leaveWithReader(error));

run(withHelpAsFlag(process.argv.slice(2))).catch((error: unknown) => {
  process.exitCode = report(error);
});

async function run(args: string[]): Promise<void> {
  const program = await buildProgram(args);
  await program.parseAsync(args, { from: "user" });
}

function withHelpAsFlag(args: string[]): string[] {
  return args.length === 0 || args[0] === "help" ? [...args.slice(1, 2), "--help"] : args;
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? exitCodes.ok : exitCodes.usage;
  if (error instanceof Interrupted) return exitCodes.interrupted;
  say(`${red("error:")} ${messageOf(error)}`);
  return error instanceof UsageError ? exitCodes.usage : exitCodes.error;
}

/** `head` has had enough, or the terminal is gone. A command that cleans up after a hang-up gets to do so. */
function leaveWithReader(error: Error): void {
  if (!hasCode(error, "EPIPE", "EIO")) throw error;
  if (!process.emit("SIGHUP")) process.exit(process.exitCode ?? exitCodes.brokenPipe);
}
