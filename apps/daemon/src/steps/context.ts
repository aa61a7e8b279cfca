import type { Progress } from "@shonin/core/task/commands";
import type { TestReport } from "@shonin/core/verification/reports/report";
import type { Agent } from "../agents/agent.ts";
import type { Site } from "./site.ts";
import type { Slots } from "./slots.ts";

/** Everything that one step may use. Its `task` is as of the step's last report. */
export type StepContext = Site & {
  agent: Agent;
  /** Holds the `shonin` that agents are given. */
  tools: string;
  testSlots: Slots;
  /** Waits for room for one cap. An agent's step has that already. */
  admit(): Promise<() => void>;
  report(progress: Progress): Promise<void>;
  saveBundle(commit: string, bundle: Buffer): Promise<void>;
  /** Gives its id. */
  saveArtifact(bytes: Buffer): Promise<string>;
  readArtifact(id: string): Promise<Buffer>;
  readHoldout(): Promise<string | false>;
  readBaselineReport(): Promise<TestReport | null>;
};
