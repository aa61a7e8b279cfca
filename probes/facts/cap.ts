import { fileURLToPath } from "node:url";
import { describeContainment } from "@shonin/core/run/containment";
import { diagnose, outcomeOf } from "@shonin/core/run/diagnose";
import type { Context } from "../context.ts";
import type { Finding, Probe } from "../probe.ts";

const RUNAWAY = fileURLToPath(new URL("../fixtures/runaway.mjs", import.meta.url));
const limits = { memoryBytes: 200 * 2 ** 20, timeoutMs: 30_000 };

export const cap: Probe = {
  name: "cap",
  fact: "A cap turns a runaway into a diagnosis, which its exit code alone cannot give.",
  async run(context: Context): Promise<Finding> {
    const runaway = await context.run([process.execPath, RUNAWAY], { limits });
    const lookalike = await context.run(["sh", "-c", "exit 137"], { limits });
    return {
      tool: `Node ${process.versions.node} under ${describeContainment(context.containment)}`,
      saw: [
        `a runaway, exit code ${runaway.exitCode}: ${diagnose("The tests", runaway, limits)}`,
        `a plain \`exit 137\`: ${diagnose("The tests", lookalike, limits)}`,
      ],
      holds: outcomeOf(runaway) === "out_of_memory" && outcomeOf(lookalike) === "failed",
    };
  },
};
