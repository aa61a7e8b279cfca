import type { AuditRun, Proof } from "@shonin/core/api/evidence";
import type { TestRun } from "@shonin/core/api/test-run";
import { concludeProof } from "@shonin/core/verification/conclusions";
import { withBaseSource } from "../git/audit-trees.ts";
import type { Sandbox } from "../workspace/sandbox.ts";
import { statusOf, testCommit } from "./tests.ts";

/** Runs a commit's tests on the base's source, to see whether they notice the change. */
export async function proveChange(
  sandbox: Sandbox,
  verified: TestRun,
): Promise<{ proof: Proof; run: AuditRun }> {
  const { base, mirror, settings } = sandbox;
  const unchanged = await withBaseSource(mirror.path, {
    base: base.commit,
    commit: verified.commit,
    settings,
  });
  const tested = await testCommit(sandbox, unchanged ?? base.commit);
  return {
    proof: concludeProof(statusOf(tested), tested.run, verified),
    run: { ...tested.run, purpose: "proof" },
  };
}
