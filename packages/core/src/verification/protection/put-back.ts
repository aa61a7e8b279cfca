import type { Protection } from "./classify.ts";
import { isInSourceFolder, isMock, isSnapshot } from "./conventions.ts";

export type Reach = "additions" | "tests" | "runner";

/** How far undoing the addition of a file reaches. Null if the file stays. */
export function reachOfAdded(path: string, protection: Protection): Reach | null {
  if (protection === "test") return "additions";
  if (protection === "support") return isMock(path) ? "runner" : isSnapshot(path) ? "additions" : null;
  // A `protect` glob does not say whether it names tests or configuration.
  return protection === "runner" || protection === "listed" ? "runner" : null;
}

/** The source names such a file in a `mod` line, and does not compile without it. */
export function isTestModule(path: string, protection: Protection): boolean {
  return protection === "test" && path.endsWith(".rs") && isInSourceFolder(path);
}

/** How far undoing a change to a file of the base reaches. Null for source. */
export function reachOfChanged(protection: Protection): Reach | null {
  if (protection === null) return null;
  return protection === "runner" || protection === "manifest" ? "runner" : "tests";
}

export function widest(reaches: Reach[]): Reach {
  return reaches.includes("runner") ? "runner" : reaches.includes("tests") ? "tests" : "additions";
}
