import { setImmediate as nextTurn } from "node:timers/promises";
import type { Output } from "@shonin/core/api/events";
import { formatSize } from "@shonin/core/project/units";
import { cutMiddle } from "@shonin/core/text/cut";
import type { Redactor } from "@shonin/core/text/redact";
import { headAndTail } from "../head-and-tail.ts";
import { toWellFormedLine } from "../store/event-line.ts";

export type OutputLog = {
  /** Resolves at once, unless the store has fallen behind. Never rejects. */
  emit(output: Output): Promise<void>;
  /** Resolves once everything emitted is stored, apart from the end of a log that is over its limit. */
  flush(): Promise<void>;
  close(): Promise<void>;
};

const MiB = 2 ** 20;
/** Room for the `seq` and `taskId` that the store adds. */
const stampBytes = 68;
const maxEventBytes = 64 * 1024 - stampBytes;
/** A batch is copied several times on its way into the database. */
const maxPendingBytes = MiB / 4;
const names = new Set(["type", "phase", "folder", "activity", "job", "setting"]);
let clock = { ms: 0, at: "" };

/** One job's output as lines of JSON, in batches that grow while the store is busy. `store` must not reject. */
export function createOutputLog(
  store: (lines: string[]) => Promise<void>,
  redactor: Redactor,
  maxBytes = 32 * MiB,
): OutputLog {
  const bounds = headAndTail<string>(maxBytes * 0.96, maxBytes * 0.03);
  let pending: string[] = [];
  let pendingBytes = 0;
  let writing: Promise<void> | null = null;
  let isFull = false;
  const series = new Map<Output["type"], (message: string) => string>();

  /** A secret can span events of one type. A command's output comes masked as a stream already. */
  function masked(output: Output): Output {
    if (!("text" in output) || output.type === "command_output") return mapText(output, redactor.redact);
    const next = series.get(output.type) ?? redactor.series();
    series.set(output.type, next);
    return { ...output, text: next(output.text) };
  }

  async function writeAll(): Promise<void> {
    await nextTurn();
    while (pending.length > 0) {
      const batch = pending;
      [pending, pendingBytes] = [[], 0];
      await store(batch);
    }
    writing = null;
  }

  function enqueue(line: string, bytes = 0): void {
    pending.push(line);
    pendingBytes += bytes;
    writing ??= writeAll();
  }

  return {
    async emit(given) {
      const { line, bytes } = fit(masked(given));
      if (bounds.admit(line, bytes + stampBytes)) enqueue(line, bytes);
      else if (!isFull) {
        isFull = true;
        enqueue(
          notice(
            `This job has reached its ${formatSize(maxBytes)} of output. It goes on, and its end is kept.`,
          ),
        );
      }
      if (pendingBytes > maxPendingBytes) await writing;
    },
    async flush() {
      await writing;
    },
    async close() {
      const { dropped, items } = bounds.takeTail();
      if (dropped > 0) enqueue(notice(`[… ${formatSize(dropped)} of output cut …]`));
      for (const item of items) enqueue(item);
      await writing;
    },
  };
}

/** JSON can be six times the size of its text, so the cut is found by trying. */
function fit(whole: Output): { line: string; bytes: number } {
  let output = whole;
  for (let limit = maxEventBytes - 1024; ; limit = Math.floor(limit / 2)) {
    const line = timed(output);
    const bytes = Buffer.byteLength(line);
    if (bytes <= maxEventBytes) return { line, bytes };
    output = mapText(whole, (text) => cutMiddle(text, limit));
  }
}

function mapText<Fields extends object>(fields: Fields, change: (text: string) => string): Fields {
  const changed = Object.entries(fields).map(([key, value]) => {
    if (typeof value === "string") return [key, names.has(key) ? value : change(value)];
    return [key, value?.constructor === Object ? mapText(value, change) : value];
  });
  return Object.fromEntries(changed);
}

function notice(text: string): string {
  return timed({ type: "notice", text });
}

function timed(output: Output): string {
  // Formatting a date is slow, and a burst brings hundreds of lines in each millisecond.
  const ms = Date.now();
  if (ms !== clock.ms) clock = { ms, at: new Date(ms).toISOString() };
  return `${toWellFormedLine(output).slice(0, -1)},"at":"${clock.at}"}`;
}
