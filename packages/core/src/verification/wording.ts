import type { Verification } from "../api/task.ts";
import { plural } from "../text/plural.ts";

export type Wording = {
  /** Only `verified` may be drawn in green. */
  tone: "verified" | "known" | "self" | "unknown";
  mark: string;
  /** For a table cell or a badge. */
  label: string;
  sentence: string;
};

/** Stands above the agent's summary wherever that is shown. */
export const summaryHeading = "In the agent's words, which the server has not checked";

/** The one place where a verdict is put into words, for the terminal, the page and every export. */
export function describeVerification(verification: Verification | null): Wording {
  switch (verification?.kind) {
    case "server":
      return {
        tone: "verified",
        mark: "✓",
        label: "verified",
        sentence: `Verified by the server: \`${verification.command}\` passed with exit code 0 on ${verification.commit.slice(0, 7)}.`,
      };
    case "no_new_failures":
      return {
        tone: "known",
        mark: "~",
        label: "no new failures",
        sentence: `No new failures: \`${verification.command}\` fails on ${verification.commit.slice(0, 7)}, but only in ${plural(verification.knownFailures.length, "known failure")}.`,
      };
    case "self":
      return {
        tone: "self",
        mark: "~",
        label: "self-checked",
        sentence: "Self-checked: there is no test command, so only the agent looked over this work.",
      };
    case undefined:
      return {
        tone: "unknown",
        mark: "!",
        label: "unverified",
        sentence: "Unverified: this work has no verdict.",
      };
    default:
      return {
        tone: "unknown",
        mark: "?",
        label: "unknown",
        sentence: "Verification unknown: the log does not say how this work was checked.",
      };
  }
}
