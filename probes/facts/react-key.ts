import { fileURLToPath } from "node:url";
import { diagnose, outcomeOf } from "@shonin/core/run/diagnose";
import pinned from "../../tools/probes/package.json" with { type: "json" };
import { type Context, jsonLines, type Ran } from "../context.ts";
import type { Finding, Probe } from "../probe.ts";
import { pinnedBinary, versionOf } from "../tools.ts";

const FIXTURE = fileURLToPath(new URL("../../tools/probes/duplicate-key.mjs", import.meta.url));
const limits = { memoryBytes: 512 * 2 ** 20, timeoutMs: 30_000 };

export const reactKey: Probe = {
  name: "react-key",
  fact: "A duplicate React key under `act()`, reported to hang, by itself only warns and leaves stale nodes.",
  async run(context: Context): Promise<Finding> {
    const bun = pinnedBinary("probes");
    const { react, "happy-dom": happyDom } = pinned.dependencies;
    const runs = Object.entries({
      [`Node ${process.versions.node}`]: await context.run([process.execPath, FIXTURE], { limits }),
      [await versionOf(context, bun, "bun")]: await context.run([bun, FIXTURE], {
        limits,
        env: { DO_NOT_TRACK: "1" },
      }),
    }).map(([runtime, ran]) => judge(runtime, ran));
    return {
      tool: `React ${react}, happy-dom ${happyDom}`,
      saw: runs.map(({ saw }) => saw),
      holds: runs.every(({ holds }) => holds),
    };
  },
};

function judge(runtime: string, ran: Ran): { saw: string; holds: boolean } {
  const ending = diagnose(runtime, ran, limits);
  if (ran.ending !== "exited") return { saw: ending, holds: false };
  const [{ items, nodes }] = jsonLines<{ items: number; nodes: number }>(ran);
  const didWarn = ran.stderr.includes("two children with the same key");
  return {
    saw: `${ending} React ${didWarn ? "warned" : "did not warn"}, and left ${nodes} nodes for ${items} items.`,
    holds: outcomeOf(ran) === "passed" && didWarn && nodes > items,
  };
}
