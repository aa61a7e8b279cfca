export type RateLimit = {
  /** Counts one request. False if it is over the limit. */
  admit(key: string, nowMs: number): boolean;
};

/** Counts in windows of one second, and forgets each as it ends, so strangers cannot make it grow. */
export function createRateLimit(perSecond: number): RateLimit {
  const counts = new Map<string, number>();
  let windowStart = Number.NEGATIVE_INFINITY;
  return {
    admit(key, nowMs) {
      if (perSecond === 0) return true;
      if (nowMs - windowStart >= 1000) {
        counts.clear();
        windowStart = nowMs;
      }
      const count = (counts.get(key) ?? 0) + 1;
      counts.set(key, count);
      return count <= perSecond;
    },
  };
}
