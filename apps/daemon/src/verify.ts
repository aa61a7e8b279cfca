import { join } from "node:path";
import type { Output } from "@shonin/core/api/events";
import { type ResolvedSettings, resolveSettings } from "@shonin/core/project/resolve";
import type { SettingsPatch } from "@shonin/core/project/settings";
import { createRedactor } from "@shonin/core/text/redact";
import type { BranchEvidence } from "@shonin/core/verification/branch";
import { shoninHome } from "@shonin/host/home";
import { type BranchRequest, judgeBranch } from "./checks/branch.ts";
import { readCommitSettings } from "./commit-settings.ts";
import { copiedSecrets } from "./copied-secrets.ts";
import type { Base } from "./git/base.ts";
import { removeLargeTree } from "./git/disk.ts";
import { openMirror } from "./git/mirror.ts";
import { notices } from "./git/notices.ts";
import { ownSecrets } from "./own-secrets.ts";
import { givenSecrets } from "./task-secrets.ts";
import { taskVariables } from "./task-variables.ts";
import { chooseVerifyHome, claimVerifyDisk, type VerifyDisk } from "./verify-disk.ts";
import { collectEnvironments } from "./workspace/environments.ts";
import { type HostOptions, openHost } from "./workspace/host.ts";
import { openSandbox } from "./workspace/sandbox.ts";

export type VerifyOptions = Pick<HostOptions, "env" | "cli"> &
  Omit<BranchRequest, "picturesFolder" | "onVerdict"> & {
    /** The checkout, and the git directory that it shares with its other worktrees. Both are only read. */
    root: string;
    gitDir: string;
    base: Base;
    settings: SettingsPatch;
    signal: AbortSignal;
    onSettings(resolved: ResolvedSettings, notices: string[]): void;
    onOutput(output: Output): void;
    onVerdict(evidence: BranchEvidence, picturesFolder: string): void;
  };

/** Judges one commit of a local repository, with no daemon, database or agent. */
export async function verifyCommit(options: VerifyOptions): Promise<BranchEvidence> {
  const { gitDir, signal, onOutput } = options;
  const home = await chooseVerifyHome(shoninHome(options.env), options.env);
  const disk = await claimVerifyDisk(home, gitDir, signal, (pid) =>
    onOutput({ type: "notice", text: `Waiting for process ${pid}, which is verifying this repository too.` }),
  );
  return verifyOn(home, disk, options).finally(disk.release);
}

async function verifyOn(home: string, disk: VerifyDisk, options: VerifyOptions): Promise<BranchEvidence> {
  const { root, base, commit, signal } = options;
  const mirror = openMirror(disk.mirror, root);
  const picturesFolder = join(disk.path, "shots");
  const { host } = await openHost({ home, env: options.env, cli: options.cli, disk: disk.path });
  await Promise.all([collectEnvironments(host.places), removeLargeTree(picturesFolder)]);
  for (const each of new Set([commit, base.commit])) await mirror.resolveBase(each, signal);

  const read = await readCommitSettings(mirror, base.commit);
  if ("error" in read)
    throw new Error(`${read.error}\nSettings come from the base, so mend that file on ${base.ref}.`);
  const resolved = resolveSettings({ file: read.file, detected: read.detected, task: options.settings });
  const { settings } = resolved;
  options.onSettings(resolved, [...(await notices(mirror, base.commit)), ...read.notices]);

  const given = { toolchain: {}, committed: read.file.env ?? {}, secret: options.settings.env ?? {} };
  const redactor = createRedactor([
    ...ownSecrets(options.env, shoninHome(options.env)),
    ...givenSecrets(given),
    ...(await copiedSecrets([root], settings.copy)),
  ]);
  const sandbox = openSandbox({
    ...{ host, mirror, base, settings, redactor, signal, slot: 0, logins: [] },
    env: taskVariables("verify", options.env, given),
    emit: async (output) => options.onOutput(output),
  });
  const onVerdict = (evidence: BranchEvidence): void => options.onVerdict(evidence, picturesFolder);
  return judgeBranch(sandbox, { ...options, picturesFolder, onVerdict });
}
