import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeContainment, describeShortfalls } from "@shonin/core/run/containment";
import { createRunner } from "../runner.ts";
import { memoryCases } from "./cases/memory.ts";
import { cases } from "./cases.ts";
import { applies, runCase } from "./trial.ts";

const LANES = 3;

/** Usage: `standalone systemd|watchdog [--no-namespace|--memory]`. The probes must choose that back end by themselves. */
async function main([expected, flag]) {
  const only = { systemd: true, namespace: flag !== "--no-namespace" };
  const ledger = mkdtempSync(join(tmpdir(), "shonin-ledger-"));
  const { containment } = await createRunner({ ledger, only });
  rmSync(ledger, { recursive: true });
  console.log([describeContainment(containment), ...describeShortfalls(containment)].join("\n"));
  if (containment.backend !== expected || containment.isIsolated !== only.namespace) {
    console.log(`FAIL expected ${expected}, ${only.namespace ? "in a PID namespace" : "not isolated"}`);
    return 1;
  }

  const offered = flag === "--memory" ? memoryCases : cases;
  const chosen = offered.filter((each) => applies(each, containment));
  const waiting = chosen.values();
  let failures = 0;
  async function lane() {
    for (const each of waiting) {
      try {
        await runCase(each, { only, pollMs: 100 });
        console.log(`ok   ${each.name}`);
      } catch (error) {
        failures++;
        console.log(`FAIL ${each.name}\n${error.stack}`);
      }
    }
  }
  await Promise.all(Array.from({ length: LANES }, lane));
  console.log(`${chosen.length - failures} passed, ${failures} failed`);
  return failures === 0 ? 0 : 1;
}

// Should a case never settle, the process ends without an answer, and that must not read as a pass.
process.exitCode = 1;
void main(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
