import type { Limits } from "../run/result.ts";
import type { Settings } from "./settings.ts";

const sizeUnits = ["B", "KB", "MB", "GB", "TB"];

const durationUnits: [names: RegExp, ms: number][] = [
  [/^(d|days?)$/, 86_400_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^ms$/, 1],
];

/** Bytes, in binary multiples however the unit is spelt. Null for zero, and for a number with no unit. */
export function parseSize(text: string): number | null {
  const match = /^(\d+(?:\.\d+)?)\s*(?:([kmgt])i?b?|b)$/.exec(text.trim().toLowerCase());
  if (!match) return null;
  const power = "bkmgt".indexOf(match[2] ?? "b");
  return positiveOrNull(Number(match[1]) * 1024 ** power);
}

/** Milliseconds. Null for zero, and for a number with no unit. */
export function parseDuration(text: string): number | null {
  let rest = text.trim().toLowerCase();
  let total = 0;
  let previousUnit = Number.POSITIVE_INFINITY;
  while (rest !== "") {
    const [part = "", amount, name = ""] = /^(\d+(?:\.\d+)?)\s*([a-z]+)\s*/.exec(rest) ?? [];
    const unit = durationUnits.find(([names]) => names.test(name))?.[1];
    // Units must get smaller: "1m30m" is a slip for "1m30s" or "1h30m", not 31 minutes.
    if (unit === undefined || unit >= previousUnit) return null;
    total += Number(amount) * unit;
    previousUnit = unit;
    rest = rest.slice(part.length);
  }
  return positiveOrNull(total);
}

export function formatSize(bytes: number): string {
  let amount = bytes;
  let power = 0;
  while (Math.round(amount) >= 1024 && power < sizeUnits.length - 1) {
    amount /= 1024;
    power += 1;
  }
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${sizeUnits[power]}`;
}

export function formatDuration(ms: number): string {
  if (ms >= 1 && Math.round(ms) < 1000) return `${Math.round(ms)} ms`;
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return formatSixtieths(seconds, "min", "s");
  return formatSixtieths(Math.round(seconds / 60), "h", "min");
}

export function limitsFor(settings: Settings, step: "test" | "agent"): Limits {
  const timeout = step === "test" ? settings.testTimeout : settings.agentTimeout;
  const memoryBytes = parseSize(settings.memory);
  const timeoutMs = parseDuration(timeout);
  if (memoryBytes === null) throw new Error(`memory must be a size such as "3G"; got "${settings.memory}"`);
  if (timeoutMs === null)
    throw new Error(`${step}Timeout must be a duration such as "10m"; got "${timeout}"`);
  return { memoryBytes, timeoutMs };
}

function positiveOrNull(amount: number): number | null {
  const whole = Math.round(amount);
  return whole > 0 && Number.isSafeInteger(whole) ? whole : null;
}

function formatSixtieths(count: number, large: string, small: string): string {
  const whole = `${Math.floor(count / 60)} ${large}`;
  return count % 60 === 0 ? whole : `${whole} ${count % 60} ${small}`;
}
