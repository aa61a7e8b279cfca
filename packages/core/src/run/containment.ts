import type { Backend } from "./result.ts";

/** What a real probe found on this machine. */
export type Containment = {
  backend: Backend;
  /** Each run has a PID namespace, and its own view of the file system. */
  isIsolated: boolean;
  /** For each of the two that is missing: what the probe saw, and how to get it. */
  shortfalls: { lacks: "systemd" | "namespace"; cause: string; fix: string }[];
};

const unpromised = {
  systemd: "The memory cap is polled, so a fast allocator can overshoot it.",
  namespace:
    "A step can see and signal your other processes and read shonin's files, and a well-hidden child can outlive it.",
};

/** One line: the back end, and what it promises. */
export function describeContainment({
  backend,
  isIsolated,
}: Pick<Containment, "backend" | "isIsolated">): string {
  if (backend === "systemd")
    return `systemd${isIsolated ? " in a PID namespace" : ", not isolated"}: a hard cap, no orphans`;
  return isIsolated
    ? "watchdog in a PID namespace: a soft cap, no orphans"
    : "watchdog, not isolated: a soft cap, and orphans are possible";
}

/** For each shortfall: what cannot be promised, why, and how to get better. */
export function describeShortfalls({ shortfalls }: Containment): string[] {
  return shortfalls.map(({ lacks, cause, fix }) => `${unpromised[lacks]} ${cause} ${fix}`);
}
