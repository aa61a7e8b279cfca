const unitMs: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** How long a token lives, such as "30d", in milliseconds. Null if it is no such text. */
export function parseLifetime(text: string): number | null {
  const [, count, unit = ""] = /^([1-9]\d{0,4})([smhd])$/.exec(text) ?? [];
  const ms = unitMs[unit];
  return ms === undefined ? null : Number(count) * ms;
}
