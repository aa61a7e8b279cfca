import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRunner } from "@shonin/host/run/runner";
import type { Run } from "@shonin/host/run/types";

/** The watchdog without a PID namespace and, where there can be one, with it. */
export async function* watchdogs(): AsyncIterable<{ label: string; run: Run }> {
  const ledger = await mkdtemp(join(tmpdir(), "shonin-bench-"));
  try {
    for (const namespace of [false, true]) {
      const label = namespace ? "in a namespace" : "no namespace";
      const { run, containment } = await createRunner({ ledger, only: { systemd: false, namespace } });
      if (containment.isIsolated === namespace) yield { label, run };
      else console.log(`  skipped ${label}: bubblewrap does not work here`);
    }
  } finally {
    await rm(ledger, { recursive: true, force: true });
  }
}
