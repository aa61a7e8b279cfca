import { isDeepStrictEqual } from "node:util";
import { runClaude, type Turn } from "../claude.ts";
import type { Context } from "../context.ts";
import type { Finding, Probe } from "../probe.ts";

/** The message itself, and what differs between any two runs. */
const INCIDENTAL = /^(result|uuid|session_id)$|_(ms|at)$/;

export const question: Probe = {
  name: "question",
  fact: "Under `claude -p`, a question ends exactly as a completion does.",
  async run(context: Context): Promise<Finding> {
    const asked = await runClaude(context, () => ({ text: "Should I use SQLite or Postgres?" }));
    const done = await runClaude(context, () => ({ text: "I added the table, and the tests pass." }));
    const [one, other] = [traitsOf(asked), traitsOf(done)];
    const compared = Object.keys({ ...one, ...other }).filter((name) => !INCIDENTAL.test(name));
    const differing = compared.filter((name) => !isDeepStrictEqual(one[name], other[name]));
    const canAsk = asked.init.tools.includes("AskUserQuestion");
    return {
      tool: asked.tool,
      saw: [
        describe(asked),
        describe(done),
        `of ${compared.length} fields besides the text, ids and times, these differ: ${differing.join(", ") || "none"}`,
        `the AskUserQuestion tool is ${canAsk ? "offered" : "absent"}`,
      ],
      holds: asked.exitCode === 0 && differing.length === 0 && !canAsk,
    };
  },
};

function traitsOf({ exitCode, events, result }: Turn): Record<string, unknown> {
  return { ...result, exitCode, events: events.map(({ type, subtype }) => [type, subtype]) };
}

function describe({ exitCode, result }: Turn): string {
  return `"${result.result}": exit ${exitCode}, ${result.subtype}, ${result.terminal_reason}`;
}
