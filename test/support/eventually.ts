import { vi } from "vitest";

/** Retries an assertion until it holds. Unlike `expect.poll`, it works in hooks and in concurrent tests. */
export function eventually(assertion) {
  return vi.waitFor(assertion, { timeout: 50_000, interval: 40 });
}
