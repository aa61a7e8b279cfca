import type { Reply } from "@shonin/scripted-model/server";
import { runClaude } from "../claude.ts";
import type { Context } from "../context.ts";
import type { Finding, Probe } from "../probe.ts";

const INPUT_TOKENS = 1000;

export const resumeCost: Probe = {
  name: "resume-cost",
  fact: "`total_cost_usd` is cumulative over resumes, while `usage` covers one run.",
  async run(context: Context): Promise<Finding> {
    const script = (): Reply => ({ text: "Done.", usage: { input_tokens: INPUT_TOKENS } });
    const first = await runClaude(context, script);
    const resume = ["--resume", first.result.session_id];
    const turns = [first, await runClaude(context, script, resume), await runClaude(context, script, resume)];
    const costs = turns.map(({ result }) => result.total_cost_usd);
    const tokens = turns.map(({ result }) => result.usage.input_tokens);
    const price = first.result.total_cost_usd;
    const isCumulative = costs.every((cost, index) => Math.abs(cost - price * (index + 1)) < 1e-9);
    return {
      tool: first.tool,
      saw: [
        `three equal turns of one conversation report ${costs.map((cost) => `$${cost.toFixed(4)}`).join(", ")}`,
        `and ${tokens.join(", ")} input tokens`,
      ],
      holds: price > 0 && isCumulative && tokens.every((count) => count === INPUT_TOKENS),
    };
  },
};
