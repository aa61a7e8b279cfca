// Usage, once bundled: node out-of-memory-task.mjs SHONIN STAND_IN
// One whole task through the built daemon, on real systemd. Its first test run is out of memory.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "@shonin/client/client";
import { makeRepo } from "../support/repo.ts";

const [shonin, standIn] = process.argv.slice(2);
const CAP_MB = 300;

const files = {
  "shonin.toml": `test = "node check.js"\nmemory = "${CAP_MB}M"\n`,
  "cache.json": '{ "megabytes": 1 }\n',
  "check.js": `console.log("filling the cache");
const held = [];
while (held.length < require("./cache.json").megabytes) held.push(Buffer.alloc(2 ** 20, 1));
`,
  // It makes the fix only if it is told of the cap.
  ".stand-in.sh": `prompt=$(cat)
printf '%s\\n' "$prompt"
case $prompt in
  *"exceeded the ${CAP_MB} MB cap"*) megabytes=2 ;;
  *) megabytes=${CAP_MB * 3} ;;
esac
echo "{ \\"megabytes\\": $megabytes }" > cache.json
`,
};

const folder = mkdtempSync(join(tmpdir(), "shonin-vm-"));
const home = join(folder, "state");
const unitsBefore = listUnits();
const { PATH, XDG_RUNTIME_DIR, DBUS_SESSION_BUS_ADDRESS } = process.env;
const daemon = spawn(process.execPath, [shonin, "serve", "--port", "0"], {
  env: {
    PATH,
    XDG_RUNTIME_DIR,
    DBUS_SESSION_BUS_ADDRESS,
    HOME: folder,
    SHONIN_HOME: home,
    SHONIN_CLAUDE_BIN: standIn,
  },
  stdio: "inherit",
});
const exited = once(daemon, "exit");
try {
  await checkTask(await connect());
} finally {
  daemon.kill("SIGTERM");
  await exited;
}
assert.deepEqual(await exited, [0, null]);
assert.deepEqual(listUnits(), unitsBefore);
console.log("The agent was given the diagnosis, the task is done, and no unit is left.");

async function checkTask(client) {
  const { containment } = await client.status();
  assert.deepEqual(containment, { backend: "systemd", isIsolated: true, shortfalls: [] });

  const project = await client.createProject({ repo: makeRepo(files).path });
  const { id } = await client.createTask({ project: project.id, prompt: "Resize the cache" });
  const planned = await settled(client, id);
  assert.equal(planned.state, "awaiting_approval", JSON.stringify(planned.parked));
  await client.approve(id, { planHash: planned.plan.hash });

  const task = await settled(client, id);
  for (const run of task.testRuns) console.log(`${run.containment}: ${run.summary}`);
  assert.equal(task.state, "done", JSON.stringify(task.parked));
  assert.equal(task.verification.kind, "server");
  assert.deepEqual(
    task.testRuns.map((run) => [run.outcome, run.containment, run.capBytes / 2 ** 20]),
    [
      ["out_of_memory", "systemd", CAP_MB],
      ["passed", "systemd", CAP_MB],
    ],
  );

  const events = (await (await client.log(id)).text())
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const told = events.flatMap((event) => (event.type === "agent_text" ? event.text : [])).join("\n");
  assert.ok(told.includes(task.testRuns[0].summary), told);
  assert.match(told, /\(peak \d+ MB\)\. The base commit stays under it[\s\S]*filling the cache/);
  assert.deepEqual(listUnits(), unitsBefore);
}

async function connect() {
  while (!existsSync(join(home, "daemon.json"))) {
    assert.equal(daemon.exitCode ?? daemon.signalCode, null, "The daemon exited before it listened.");
    await sleep(500);
  }
  const { url } = JSON.parse(readFileSync(join(home, "daemon.json"), "utf8"));
  return createClient({ url: () => url, token: readFileSync(join(home, "token"), "utf8").trim() });
}

async function settled(client, id) {
  const { seq } = await client.getTask(id);
  for await (const _frame of client.followTask(id, { until: "settled", after: seq }));
  return client.getTask(id);
}

function listUnits() {
  const args = ["--user", "list-units", "--all", "--type=scope,slice", "--output=json"];
  const units = JSON.parse(execFileSync("systemctl", args, { encoding: "utf8" }));
  // The slice in which the runs' own slices nest is shared, and stays.
  return units.map(({ unit }) => unit).filter((unit) => unit !== "shonin.slice");
}
