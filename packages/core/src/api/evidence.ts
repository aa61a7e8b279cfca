import { z } from "zod";
import { testRunSchema } from "./test-run.ts";

export const baselineSchema = z
  .object({
    status: z.enum(["pending", "passing", "failing", "unable"]),
    run: testRunSchema.nullable(),
    report: z.string().nullable().describe("What went wrong, with the end of the output."),
    failures: z
      .array(z.string())
      .optional()
      .describe("Every failure by name, where the runner named them all and they are at most 500."),
  })
  .meta({ id: "Baseline" });

export const auditRunSchema = testRunSchema
  .extend({ purpose: z.enum(["base_tests", "without_suspects", "holdout", "proof", "recheck"]) })
  .meta({ id: "AuditRun" });

export const auditSchema = z
  .object({
    commit: z.string(),
    testEdits: z
      .enum(["none", "harmless", "needed", "unknown"])
      .describe("Whether protected files changed, and whether the tests pass without those changes."),
    comparedWithBaseline: z.boolean().describe("False if there was no baseline report to count against."),
    holdout: z.enum(["none", "passed", "failed", "unable"]),
    editedSettings: z
      .array(z.string())
      .describe("Keys of shonin.toml that the commit changes, to no effect here."),
    unparsed: z
      .array(z.string())
      .optional()
      .describe("Changed source that was not checked for being fitted to the tests: languages, or files."),
    suppressions: z
      .array(z.object({ path: z.string(), line: z.int(), text: z.string() }))
      .optional()
      .describe("The first 50 new comments that silence a linter or a type checker."),
  })
  .meta({ id: "Audit" });

const hunkSchema = z.object({ path: z.string(), patch: z.string() });

export const findingSchema = z
  .object({
    kind: z
      .string()
      .describe(
        "`tests_weakened`, `tests_vanished`, `fitted_to_tests`, `checks_weakened`, `no_tests_ran`, `files_left_out`, `secret_in_change`, `holdout_failed`, `flaky`, `could_not_run`, a layout kind, or `not_looked_at`.",
      ),
    message: z.string(),
    tests: z.array(z.string()).describe("The first 50 tests that it concerns."),
    hunks: z.array(hunkSchema),
    accepted: z.object({ by: z.string(), at: z.string() }).nullable(),
  })
  .meta({ id: "Finding" });

export const proofSchema = z
  .object({
    status: z.enum(["pending", "fails_without", "passes_without", "unknown"]),
    failed: z.int().nullable().describe("How many tests fail without the change, if they could be counted."),
  })
  .meta({ id: "Proof" });

export const recheckSchema = z
  .object({
    status: z.enum(["pending", "holds", "broken", "unable"]),
    message: z.string(),
    by: z.string(),
    at: z.string(),
  })
  .meta({ id: "Recheck" });

export type Baseline = z.infer<typeof baselineSchema>;
export type AuditRun = z.infer<typeof auditRunSchema>;
export type Audit = z.infer<typeof auditSchema>;
export type Hunk = z.infer<typeof hunkSchema>;
export type Finding = z.infer<typeof findingSchema>;
export type Proof = z.infer<typeof proofSchema>;
export type Recheck = z.infer<typeof recheckSchema>;
