import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MB, sh } from "../children.ts";
import { assertHas, cancelOnOutput } from "../trial.ts";

export const outputCases = [
  {
    name: "a script can write to /dev/stdout and /dev/stderr",
    async run({ attempt }) {
      const result = await attempt(sh("echo out > /dev/stdout; echo err > /dev/stderr"));
      assertHas(result, { exitCode: 0, stdout: "out\n", stderr: "err\n" });
    },
  },
  {
    name: "large input to a command that never reads it",
    async run({ attempt, nap }) {
      const stdin = "x".repeat(2 * MB);
      assertHas(await attempt(["true"], { stdin }), { ending: "exited", exitCode: 0 });
      const result = await attempt(sh(`echo up; sleep ${nap}`), { stdin, ...cancelOnOutput() });
      assertHas(result, { ending: "cancelled" });
    },
  },
  {
    name: "a slow consumer loses nothing",
    durations: { drainMs: 20 },
    async run({ attempt, nap }) {
      const script = `sleep ${nap} & head -c 300000 /dev/zero; echo end >&2`;
      const { ending, stdout, stderr } = await attempt(sh(script), { onOutput: () => sleep(60) });
      assert.deepEqual([ending, stdout.length, stderr], ["exited", 300_000, "end\n"]);
    },
  },
  {
    name: "a waiting consumer holds the command back",
    async run({ attempt, folder }) {
      let hadFinished: boolean | undefined;
      const onOutput = async () => {
        if (hadFinished !== undefined) return;
        await sleep(300);
        hadFinished = existsSync(join(folder, "finished"));
      };
      const { stdout } = await attempt(sh("head -c 2000000 /dev/zero; touch finished"), { onOutput });
      assert.deepEqual([hadFinished, stdout.length], [false, 2_000_000]);
    },
  },
  {
    name: "endless output times out",
    async run({ attempt, nap }) {
      const result = await attempt(["yes", nap], { limits: { timeoutMs: 200 }, onOutput: () => sleep(1) });
      assert.equal(result.ending, "timed_out");
    },
  },
  {
    name: "a consumer that never answers does not block a cancel",
    durations: { graceMs: 200 },
    async run({ attempt, nap }) {
      const { signal, onOutput } = cancelOnOutput();
      const result = await attempt(["yes", nap], { signal, onOutput: () => new Promise(onOutput) });
      assert.equal(result.ending, "cancelled");
    },
  },
  ...[
    ["throws", (nap) => `echo up; exec sleep ${nap}`, () => JSON.parse("")],
    ["rejects after the exit", () => "echo up", () => sleep(200).then(() => JSON.parse(""))],
  ].map(([name, script, onOutput]) => ({
    name: `a consumer that ${name} cancels the run`,
    run: async ({ attempt, nap }) =>
      assertHas(await attempt(sh(script(nap)), { onOutput }), { ending: "cancelled" }),
  })),
];
