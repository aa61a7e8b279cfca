import { formatDuration } from "@shonin/core/project/units";
import type { Context } from "./context.ts";
import { MissingTool, type Probe } from "./probe.ts";

const VERDICTS = ["holds", "no longer holds", "could not tell", "skipped"] as const;

export type Verdict = (typeof VERDICTS)[number];

/** Runs a probe. One that throws gives a verdict too, so that the rest still run. */
export async function reportProbe(
  probe: Probe,
  context: Context,
): Promise<{ verdict: Verdict; text: string }> {
  const startedAt = performance.now();
  const { verdict, details } = await judge(probe, context);
  const heading = `${probe.name}: ${verdict} (${formatDuration(performance.now() - startedAt)})`;
  return { verdict, text: `${[heading, `fact  ${probe.fact}`, ...details].join("\n  ")}\n\n` };
}

export function summarise(verdicts: Map<string, Verdict>): string {
  return VERDICTS.map((verdict) => {
    const names = [...verdicts.keys()].filter((name) => verdicts.get(name) === verdict);
    return names.length > 0 ? `${verdict}: ${names.join(", ")}\n` : "";
  }).join("");
}

async function judge(probe: Probe, context: Context): Promise<{ verdict: Verdict; details: string[] }> {
  try {
    const { tool, saw, holds } = await probe.run(context);
    const details = [`tool  ${tool}`, ...saw.map((line) => `saw   ${line}`)];
    return { verdict: holds ? "holds" : "no longer holds", details };
  } catch (error) {
    if (error instanceof MissingTool) return { verdict: "skipped", details: [`needs ${error.message}`] };
    return {
      verdict: "could not tell",
      details: [`error ${error instanceof Error ? error.message : error}`],
    };
  }
}
