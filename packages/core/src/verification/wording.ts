import type { Verification } from "../api/task.ts";

export type Wording = {
  /** Only `verified` may be drawn in green. */
  tone: "verified" | "self" | "unknown";
  mark: string;
  /** For a table cell or a badge. */
  label: string;
  sentence: string;
};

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
