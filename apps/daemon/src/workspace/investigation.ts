import { join } from "node:path";
import { limitsFor } from "@shonin/core/project/units";
import { diagnose } from "@shonin/core/run/diagnose";
import { cutMiddle } from "@shonin/core/text/cut";
import { shellWord } from "@shonin/core/text/shell-word";
import { describeRun } from "@shonin/core/verification/excerpt";
import { lstatInside, removeTree } from "../git/disk.ts";
import { fromSetting, toText } from "../git/paths.ts";
import { type CheckFolder, inCheckFolder } from "./check-folder.ts";
import { hasOverlays, layersOf } from "./private-copy.ts";
import type { Sandbox } from "./sandbox.ts";
import { runShell } from "./shell.ts";

export type Printed = { output: string; exitCode: number };

export type Investigation = {
  /** Commands take turns. The first makes the copy, and so waits for setup. */
  run(command: string): Promise<Printed>;
  /** Stops what is running, and throws the copy away. */
  close(): Promise<void>;
};

/** `folder` is the one that the agent knows, and `env` holds no secret. */
export type InvestigationOptions = { folder: string; readable: string[]; env: Record<string, string> };

const maxOutputBytes = 24 * 1024;

/** Runs a planner's commands in a copy of the base. Setup and the build are the base's own, and run as ever. */
export function openInvestigation(given: Sandbox, options: InvestigationOptions): Investigation {
  const ending = new AbortController();
  const sandbox = { ...given, signal: AbortSignal.any([given.signal, ending.signal]) };
  let copy: Promise<CheckFolder> | null = null;
  let loan: Promise<unknown> = Promise.resolve();
  let last: Promise<unknown> = Promise.resolve();
  let giveBack = (): void => {};

  function borrow(): Promise<CheckFolder> {
    return new Promise((resolve, reject) => {
      const lend = async (folder: CheckFolder): Promise<void> => {
        await removeCopiedFiles(sandbox, folder.path);
        await new Promise<void>((end) => {
          giveBack = end;
          resolve(folder);
        });
      };
      loan = inCheckFolder(sandbox, sandbox.base.commit, lend, { isUntrusted: true }).catch(reject);
    });
  }

  async function runNext(command: string): Promise<Printed> {
    const isFirst = copy === null;
    copy ??= borrow();
    const { path, failed } = await copy;
    const { output, exitCode } = await runInCopy(sandbox, command, path, options);
    const warning = isFirst && failed ? `The copy is not fully set up. ${describeRun(failed, 2048)}\n\n` : "";
    return { output: warning + output, exitCode };
  }

  return {
    run(command) {
      const result = last.then(() => runNext(command));
      last = result.catch(() => {});
      return result;
    },
    async close() {
      ending.abort();
      await last;
      giveBack();
      await loan;
    },
  };
}

async function runInCopy(
  sandbox: Sandbox,
  command: string,
  copy: string,
  { folder, readable, env }: InvestigationOptions,
): Promise<Printed> {
  const { settings, mirror, host } = sandbox;
  const offline = {
    // Another user cannot reach the checkout, not even to hide it.
    checkout: host.stepUser ? null : mirror.localFolder,
    layers: (await hasOverlays(sandbox)) ? layersOf(copy) : null,
  };
  const view = { hidden: [], readOnly: readable, writable: [] };
  const ended = await runShell(
    {
      ...sandbox,
      env,
      run: (each, limits) => sandbox.runOffline({ ...each, view }, limits, offline),
      // The agent's transcript has the command and its output.
      emit: async () => {},
    },
    {
      phase: "test",
      command: `exec bash -c ${shellWord(command.replaceAll(folder, () => copy))} 2>&1`,
      folder: copy,
      services: settings.services,
    },
  );
  const printed = cutMiddle(
    ended.output.replaceAll(copy, () => folder),
    maxOutputBytes,
  );
  const stopped =
    ended.ending === "exited" ? "" : `\n${diagnose("The command", ended, limitsFor(settings, "test"))}`;
  return { output: printed + stopped, exitCode: ended.exitCode ?? 1 };
}

/** They are where people keep secrets. */
async function removeCopiedFiles({ settings }: Sandbox, folder: string): Promise<void> {
  for (const path of settings.copy.map(fromSetting))
    if (await lstatInside(folder, path)) await removeTree(join(folder, toText(path)));
}
