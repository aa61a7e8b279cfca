import { createReadStream } from "node:fs";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Client } from "@shonin/client/client";
import { maxAttachmentBytes, maxAttachments } from "@shonin/core/api/limits";
import type { Task } from "@shonin/core/api/task";
import { firstLine } from "@shonin/core/text/clean";
import { Option } from "commander";
import { collect } from "./arguments.ts";
import { messageOf, UsageError } from "./exit.ts";

export type AttachFlag = { attach?: string[] };
type LocalFile = { name: string; bytes: Uint8Array<ArrayBuffer> };

const sizeLimit = `${maxAttachmentBytes / 2 ** 20} MiB`;

export function attachOption(): Option {
  const help = `A screenshot or a log for the agent, up to ${sizeLimit}; up to ${maxAttachments.atOnce} times`;
  return new Option("--attach <file>", help).argParser(collect);
}

/** Reads and checks every file, so that a bad one stops the command before any is uploaded. */
export async function readAttachments({ attach = [] }: AttachFlag): Promise<LocalFile[]> {
  if (attach.length > maxAttachments.atOnce)
    throw new UsageError(`Attach at most ${maxAttachments.atOnce} files at once; got ${attach.length}.`);
  return Promise.all(attach.map(readOne));
}

/** Gives the ids for a request's `attachments`. `task` is the one that they join, if it exists yet. */
export async function upload(client: Client, files: LocalFile[], task?: Task): Promise<string[] | undefined> {
  if (files.length === 0) return undefined;
  if (task && task.attachments.length + files.length > maxAttachments.inTask)
    throw new UsageError(
      `A task takes ${maxAttachments.inTask} files, and task ${task.id} has ${task.attachments.length}; got ${files.length} more.`,
    );
  return Promise.all(files.map(async ({ name, bytes }) => (await client.upload(name, bytes)).id));
}

async function readOne(path: string): Promise<LocalFile> {
  // A pipe has no size to ask for, and may have no end.
  const bytes = await buffer(createReadStream(path, { end: maxAttachmentBytes })).catch((error: unknown) => {
    throw new UsageError(`Cannot attach ${path}: ${messageOf(error)}`);
  });
  if (bytes.length === 0) throw new UsageError(`Cannot attach ${path}: it is empty.`);
  if (bytes.length > maxAttachmentBytes)
    throw new UsageError(`Cannot attach ${path}: it is over the limit of ${sizeLimit}. Attach a part of it.`);
  const name = firstLine(basename(path).replace(/\p{Cc}/gu, "_"), 100) || "file";
  return { name, bytes: new Uint8Array(bytes) };
}
