import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { leave, node, sh } from "../children.ts";
import { assertHas, cancelOnOutput, withEnoughTime } from "../trial.ts";

const hasty = { graceMs: 200 };
const HIDDEN = '{ detached: true, env: {}, stdio: "ignore" }';

/** Resolves, once the script has printed something, to that and to the run. */
function begin(attempt, script) {
  return new Promise((resolve, reject) => {
    const result = attempt(sh(script), { onOutput: (chunk) => resolve({ printed: String(chunk), result }) });
    result.then((early) => reject(new Error(JSON.stringify(early))), reject);
  });
}

export const stopCases = [
  {
    name: "a command that traps TERM and exits 0 has timed out",
    readsTable: true,
    run: ({ attempt, nap }) =>
      withEnoughTime(async (timeoutMs) => {
        const script = `trap "echo trapped; exit 0" TERM; sleep ${nap} & while :; do sleep 1 & wait; done`;
        const result = await attempt(sh(script), { limits: { timeoutMs } });
        assertHas(result, { ending: "timed_out", exitCode: 0, stdout: "trapped\n" });
      }),
  },
  {
    name: "a command that ignores TERM is killed, and the first cause stands",
    // The trap has to print within the grace, on an emulated processor too.
    durations: { graceMs: 3000 },
    run: ({ attempt, nap }) =>
      withEnoughTime(async (timeoutMs) => {
        const script = `trap "echo term" TERM; for i in 1 2 3 4 5; do sleep ${nap} & wait; done`;
        const result = await attempt(sh(script), { limits: { timeoutMs }, ...cancelOnOutput() });
        assertHas(result, { ending: "timed_out", exitCode: 137, stdout: "term\n" });
      }),
  },
  {
    name: "a child's trap may finish, though the command is gone",
    async run({ attempt, nap }) {
      const child = `trap "sleep 0.2 && echo tidy; exit" TERM; (echo up; exec sleep ${nap}) & wait`;
      const result = await attempt(sh(`sh -c '${child}' & wait`), cancelOnOutput());
      assertHas(result, { ending: "cancelled", stdout: "up\ntidy\n" });
    },
  },
  ...[
    ["holds stdout", (nap) => sh(`sleep ${nap} & echo $!`)],
    ["ignores TERM", (nap) => sh(`trap "" TERM; sleep ${nap} & echo $!`), { durations: hasty }],
    ["is stopped", (nap) => sh(`sleep ${nap} & kill -STOP $!; echo $!`)],
    ["has no environment", (nap) => sh(`env -i sleep ${nap} > /dev/null 2>&1 & echo $!`)],
    ["has a session of its own", (nap) => node(leave('{ detached: true, stdio: "inherit" }', nap))],
    ...["namespace", "systemd"].map((needs) => [
      `hides by a double fork, setsid and no environment (${needs})`,
      (nap) => sh(`(env -i setsid sleep ${nap} > /dev/null 2>&1 & echo $!)`),
      { needs },
    ]),
  ].map(([name, argv, traits]) => ({
    name: `reaps a leftover that ${name}`,
    readsTable: true,
    ...traits,
    async run({ attempt, nap }) {
      const result = await attempt(argv(nap));
      assertHas(result, { ending: "exited", exitCode: 0 });
      assert.match(result.stdout, /^\d+\n$/);
    },
  })),
  {
    name: "reaps a leftover that hides, but was seen with its parent",
    needs: "plain",
    readsTable: true,
    async run({ attempt, ledger, nap }) {
      const script = `${leave(HIDDEN, nap)}
        const record = "${ledger}/" + process.env.SHONIN_RUN + ".run";
        setInterval(() => fs.readFileSync(record, "utf8").includes("\\n" + left.pid + " ") && process.exit(), 20);`;
      assertHas(await attempt(node(script)), { ending: "exited", exitCode: 0 });
    },
  },
  {
    name: "the end of one run leaves another alone, and so does reapStale",
    readsTable: true,
    async run({ attempt, reapStale, folder, nap }) {
      const { result } = await begin(attempt, "echo up; until [ -e go ]; do sleep 0.1; done");
      await attempt(sh(`sleep ${nap} &`));
      assert.equal(await reapStale(), 0);
      writeFileSync(join(folder, "go"), "");
      assertHas(await result, { ending: "exited", exitCode: 0 });
    },
  },
  {
    name: "no slice stays after a run, nor after reapStale has found its owner dead",
    needs: "systemd",
    durations: hasty,
    async run({ attempt, reapStale, ledger, nap }) {
      const units = (cgroup) => {
        const pattern = `${/shonin-\w{32}/.exec(cgroup)[0]}.*`;
        return String(execFileSync("systemctl", ["--user", "list-units", "--no-legend", pattern]));
      };
      assert.equal(units((await attempt(["cat", "/proc/self/cgroup"])).stdout), "");

      const { printed, result } = await begin(attempt, `cat /proc/self/cgroup; exec env -i sleep ${nap}`);
      assert.match(units(printed), /\.slice/);
      const record = join(ledger, readdirSync(ledger)[0]);
      writeFileSync(record, readFileSync(record, "utf8").replace(/"nonce":"[^"]+"/, '"nonce":"gone"'));
      assert.ok((await reapStale()) > 0);
      assert.equal(units(printed), "");
      await result;
    },
  },
];
