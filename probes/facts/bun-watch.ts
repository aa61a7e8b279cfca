import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Context, jsonLines } from "../context.ts";
import type { Finding, Probe } from "../probe.ts";
import { pinnedBinary, versionOf } from "../tools.ts";

type Load = { pid: number; startedAt: number; wasLocked: boolean; tookLock: boolean; tookItTwice: boolean };

const FIXTURE = fileURLToPath(new URL("../fixtures/take-lock.mjs", import.meta.url));

export const bunWatch: Probe = {
  name: "bun-watch",
  fact: "A `bun --watch` reload keeps the pid and the start time, and the new program still gets our lock.",
  async run(context: Context): Promise<Finding> {
    const bun = pinnedBinary("probes");
    const tool = await versionOf(context, bun, "bun");
    await writeFile(join(context.folder, "watched.mjs"), `import ${JSON.stringify(FIXTURE)};\n`);
    const ran = await context.run([bun, "--no-install", "--watch", "--no-clear-screen", "watched.mjs"], {
      env: { DO_NOT_TRACK: "1" },
      until: (stdout) => stdout.split("}\n").length > 2,
    });
    const [before, after] = jsonLines<Load>(ran);
    if (!after) throw new Error(`Expected bun to reload a changed file; it did not. ${ran.stderr.trim()}`);
    const isSameProcess = before.pid === after.pid && before.startedAt === after.startedAt;
    return {
      tool,
      saw: [`first load: ${describe(before)}`, `reload: ${describe(after)}`],
      holds: isSameProcess && after.wasLocked && after.tookLock && !after.tookItTwice,
    };
  },
};

function describe({ pid, startedAt, wasLocked, tookLock, tookItTwice }: Load): string {
  const lock = `${tookLock ? "took" : "was refused"} ${wasLocked ? "the lock left behind" : "a free lock"}`;
  return `pid ${pid}, start time ${startedAt}, ${lock}; a second try ${tookItTwice ? "got it too" : "was refused"}`;
}
