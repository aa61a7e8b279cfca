import { constants, open, readdir } from "node:fs/promises";
import { join } from "node:path";
import { parseJson } from "@shonin/core/text/json";
import { z } from "zod";
import { usageSchema } from "./messages.ts";

const TAIL_BYTES = 1024 * 1024;
const DAY_MS = 86_400_000;

const tokenCount = z.object({
  payload: z.object({ type: z.literal("token_count"), info: z.object({ total_token_usage: usageSchema }) }),
});

/**
 * A thread's tokens so far, or 0 if they cannot be read. Codex prints them only when a turn completes, which is
 * too late for a ceiling and never comes after a cancel. Its record of the thread has them after each response.
 */
export async function readThreadTokens(home: string, threadId: string): Promise<number> {
  const path = await findRollout(home, threadId);
  const lines = path ? (await readTail(path).catch(() => "")).split("\n") : [];
  const counts = lines
    .filter((line) => line.includes('"token_count"'))
    .flatMap((line) => tokenCount.safeParse(parseJson(line)).data?.payload.info.total_token_usage ?? []);
  return counts.at(-1) ?? 0;
}

/** The id is a UUIDv7, which starts with the time. The folder is named for that day in Codex's own time zone. */
async function findRollout(home: string, threadId: string): Promise<string | null> {
  const startedAt = Number.parseInt(threadId.replace("-", "").slice(0, 12), 16);
  if (Number.isNaN(startedAt)) return null;
  for (const days of [0, -1, 1]) {
    const day = new Date(startedAt + days * DAY_MS).toISOString().slice(0, 10);
    const folder = join(home, "sessions", ...day.split("-"));
    const name = (await readdir(folder).catch(() => [])).find((file) => file.endsWith(`${threadId}.jsonl`));
    if (name) return join(folder, name);
  }
  return null;
}

async function readTail(path: string): Promise<string> {
  // The agent can put a named pipe there.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const { size } = await file.stat();
    const buffer = Buffer.alloc(Math.min(size, TAIL_BYTES));
    await file.read({ buffer, position: size - buffer.length });
    return buffer.toString();
  } finally {
    await file.close();
  }
}
