import type { Reply } from "@shonin/core/api/requests";
import type { Task } from "@shonin/core/api/task";
import { withGrants } from "@shonin/core/task/denials";
import { askForTests } from "@shonin/core/verification/mutation";
import { type Command, Option } from "commander";
import { replaceRemovedAccount } from "../accounts/replace.ts";
import { idHelp, readProse } from "../arguments.ts";
import { type AttachFlag, attachOption, readAttachments, upload } from "../attachments.ts";
import { connect } from "../daemon/connect.ts";
import { UsageError } from "../exit.ts";
import { checkoutFor, refuseUnpushed } from "../landing/checkout.ts";
import {
  addDenialFlags,
  addSettingsFlags,
  type DenialFlags,
  grantsFor,
  readGrantFlags,
  readSettingsFlags,
  type SettingsFlags,
  withKnownFailures,
} from "../settings-flags.ts";
import { resolveSnapshot } from "../snapshots.ts";
import { refuseInsideStep } from "../step.ts";
import { printDecision } from "../views/decision.ts";

type Options = SettingsFlags &
  DenialFlags &
  AttachFlag & {
    park?: string;
    comment?: string[];
    commit?: string;
    knownFailures?: boolean;
    survivors?: boolean;
    json?: boolean;
  };

const placePattern = /^(?:\.\/)?(.+):(-?)([1-9]\d{0,8})$/s;

export const examples = [
  'shonin reply 3f9a "use UTC"',
  'shonin reply 3f9a --comment src/date.ts:12 "this drops the zone" --comment README.md:3 "say why"',
  'shonin reply 3f9a "it still fails" --attach ci.log',
  "shonin reply 3f9a --survivors",
  "shonin reply 3f9a --budget 20",
  'shonin reply 3f9a --allow "docker compose"',
  "shonin reply 3f9a --allow-denied",
];

export function define(command: Command): void {
  command
    .argument("<id>", idHelp)
    .argument("[text]", "What to tell the agent; - reads it from stdin")
    .option("--park <id>", "The park that this answers; refused if the task has moved on from it")
    .option(
      "--comment <path:line text...>",
      "A comment on a line, or with :-LINE on one of the base; can be repeated",
    )
    .option("--commit <snapshot>", "The commit or attempt that the comments are on (default: the latest)")
    .addOption(
      new Option("--survivors", "Ask for tests that catch the changes that no test noticed").conflicts(
        "commit",
      ),
    )
    .addOption(attachOption())
    .option("--known-failures", "Take the tests that fail on the base as known failures")
    .option("--json", "Print the task as JSON")
    .action(reply);
  addDenialFlags(addSettingsFlags(command));
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (words) => parseOptions(withCommentsAsText(words, command));
}

/** Commander ends a list at any word that starts with a dash, but takes whatever comes straight after the flag. */
function withCommentsAsText(words: string[], { options }: Command): string[] {
  const flags = ["--", "-h", "--help", ...options.map(({ long }) => long)];
  const start = words.findIndex((word) => /^--comment(=|$)/.test(word));
  return words.flatMap((word, index) => {
    const followsPlace = start >= 0 && index > start && placePattern.test(words[index - 1] ?? "");
    const isText = followsPlace && word.startsWith("-") && !flags.includes(word.replace(/=.*/s, ""));
    return isText ? ["--comment", word] : word;
  });
}

async function reply(id: string, argument: string | undefined, options: Options): Promise<void> {
  const flagged = await readSettingsFlags(options);
  const grants = readGrantFlags(options);
  if (flagged || grants.length > 0 || options.allowDenied || options.knownFailures)
    refuseInsideStep("change a task's settings");
  const comments = options.comment && readComments(options.comment);
  if (options.commit !== undefined && !comments)
    throw new UsageError(
      "--commit names the snapshot of a --comment. To go back to one, use `shonin rewind`.",
    );
  const files = await readAttachments(options);
  const text = argument === undefined ? undefined : await readProse("reply", argument);
  const daemon = await connect();
  const { client } = daemon;
  const found = await client.getTask(id);
  if (found.state === "done") await refuseUnpushed(daemon, found, await checkoutFor(daemon, found));
  const account = flagged?.account === undefined ? await replaceRemovedAccount(client, found) : undefined;
  if (account) refuseInsideStep("change a task's settings");
  const given = account ? { ...flagged, account } : flagged;
  const patch = options.knownFailures ? withKnownFailures(found, given) : given;
  const settings = withGrants(found.settings, grantsFor(found, options), patch);
  const asked = options.survivors ? requestForTests(found) : null;
  const task = await client.reply(id, {
    text: asked ? [asked.text, text].filter(Boolean).join("\n\n") : text,
    settings,
    comments: asked ? [...(asked.comments ?? []), ...(comments ?? [])] : comments,
    commit: asked?.commit ?? (options.commit && resolveSnapshot(found, options.commit)),
    attachments: await upload(client, files, found),
    parkId: options.park ?? found.parked?.id,
  });
  printDecision(task, `Task ${task.id} goes on.`, options);
}

function requestForTests(task: Task): Reply {
  const request = askForTests(task);
  if (request) return request;
  const { id, mutation } = task;
  if (mutation?.status === "pending")
    throw new Error(`Task ${id} has no survivor so far. Its mutants are still being tried.`);
  const cause = mutation?.mutants.length
    ? "its tests noticed every mutant that built"
    : "no mutant was tried on its commit";
  throw new Error(`Task ${id} has no survivor: ${cause}.`);
}

/** The words of every `--comment` come in one list: a place, its text, a place, and so on. */
function readComments(words: string[]): Reply["comments"] {
  return words.flatMap((place, index) => {
    if (index % 2 === 1) return [];
    const [, path, minus, line] = placePattern.exec(place) ?? [];
    const text = words[index + 1];
    if (path === undefined || !text?.trim())
      throw new UsageError(
        `--comment takes PATH:LINE and then its text in quotes, such as --comment src/a.ts:12 "why?"; got "${place}"${path ? " with no text" : ""}. The reply's own text goes before it.`,
      );
    return { path, line: Number(line), side: minus ? "old" : "new", text };
  });
}
