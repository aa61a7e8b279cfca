import { z } from "zod";

const countsSchema = z.object({ passed: z.int(), failed: z.int(), skipped: z.int() });

export const testRunSchema = z
  .object({
    commit: z.string(),
    command: z.string(),
    outcome: z.enum(["passed", "failed", "out_of_memory", "timed_out", "not_started", "cancelled"]),
    exitCode: z.int().nullable(),
    peakBytes: z.number().nullable(),
    containment: z.enum(["systemd", "watchdog"]),
    isIsolated: z.boolean().describe("Whether it ran in a PID namespace."),
    capBytes: z.number(),
    durationMs: z.number(),
    summary: z.string().describe("How the run ended, in a sentence."),
    counts: countsSchema.nullable().describe("Null if the runner's report could not be read."),
    failedTests: z.array(z.string()).describe("The first 50 tests that failed, or files that did not load."),
    knownFailures: z.array(z.string()).optional().describe("Set if these were its only failures."),
    unreached: z.array(z.string()).optional().describe("With known failures: what they kept from running."),
  })
  .meta({ id: "TestRun" });

export type Counts = z.infer<typeof countsSchema>;
export type TestRun = z.infer<typeof testRunSchema>;
