import type { ProcessRow } from "./types.ts";

const UNITS = "BKMGT";

/**
 * Adds up these processes in a listing of `PID SIZE` lines, as macOS's `top` prints them ("431M+") or `ps` does, in
 * KiB. The largest RSS stands in for a listing that has none of them: unlike their sum, it counts no page twice.
 */
export function sumFootprints(listing: string, rows: readonly ProcessRow[]): number {
  const pids = new Set(rows.map(({ pid }) => pid));
  const sizes = [...listing.matchAll(/^ *(\d+)[*-]? +([\d.]+)([BKMGT]?)[+-]? *$/gm)]
    .filter(([, pid]) => pids.has(Number(pid)))
    .map(([, , size, unit]) => Number(size) * 1024 ** UNITS.indexOf(unit || "K"));
  if (sizes.length === 0) return Math.max(0, ...rows.map(({ rssBytes }) => rssBytes));
  return Math.round(sizes.reduce((sum, size) => sum + size));
}
