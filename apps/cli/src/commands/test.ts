import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { withTestArguments } from "@shonin/core/project/test-arguments";
import { endLeftovers } from "@shonin/host/leftovers/leftovers";
import type { Command } from "commander";
import { UsageError } from "../exit.ts";
import { say } from "../terminal/output.ts";
import { dim } from "../terminal/style.ts";
import { currentRun, leftoverLines } from "../tools/leftovers.ts";
import { findSuite, type Suite } from "../tools/suite.ts";

export const examples = ["shonin test", "shonin test -- --filter=Foo"];

export function define(command: Command): void {
  command
    .usage("[-- args...]")
    .argument("[args...]", "Added to the last command of the test script")
    .passThroughOptions()
    .allowUnknownOption()
    .action(test);
}

async function test(args: string[]): Promise<void> {
  const suite = await findSuite();
  const tests = withTestArguments(suite.test, args);
  if ("error" in tests) {
    throw new UsageError(
      `Cannot add arguments to \`${suite.test}\`: ${tests.error}. Leave them out, or call the test runner yourself.`,
    );
  }
  const runId = currentRun();
  if (runId !== null) say(...leftoverLines(await endLeftovers(runId)));

  const built = suite.build === false ? 0 : await runScript(suite.build, suite);
  const exitCode = built === 0 ? await runScript(tests.script, suite) : built;
  const ending =
    built === 0 ? `The tests exited ${exitCode}.` : `The build exited ${built}, so no test was run.`;
  say(`${ending} This is no verdict: only the server's own run gives one.`);
  process.exitCode = exitCode;
}

async function runScript(script: string, { root, env, capFlags }: Suite): Promise<number> {
  say(dim(`$ ${script}`));
  const shell = ["/bin/sh", "-c", script];
  const [program = "", ...args] = capFlags
    ? [...process.argv.slice(0, 2), "cap", ...capFlags, "--", ...shell]
    : shell;
  const child = spawn(program, args, {
    cwd: root,
    // As in the server's run: under CI, test runners run once and exit.
    env: { CI: "true", ...process.env, ...env },
    stdio: "inherit",
  });
  const [code, signal] = (await once(child, "exit")) as [number, NodeJS.Signals | null];
  return signal ? 128 + constants.signals[signal] : code;
}
