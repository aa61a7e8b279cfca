import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchBrowser, openPage } from "./support/browser.ts";
import { shoninBin, startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { needs } from "./support/needs.ts";
import { submit } from "./support/scenario.ts";
import { openTerminal } from "./support/terminal.ts";

// A run says what it tests, and then waits for as long as a file of that name is in $HOLDS.
const files = {
  value: "old",
  "shonin.toml": 'test = "sh check.sh"\nmemory = "300M"\n',
  ".stand-in.sh": "printf new > value; mkdir -p test; echo // > test/new.test.js\n",
  "check.sh": `name=$(cat value); [ $name = old ] && [ -e test/new.test.js ] && name=mixed
echo "testing $name"; while [ -e "$HOLDS/$name" ]; do sleep 0.05; done; echo "tested $name"; [ $name != mixed ]\n`,
};

const args = [];
let install;
beforeAll(async () => {
  const standIn = fileURLToPath(new URL("support/stand-in-agent.mjs", import.meta.url));
  install = await startInstall({ args, env: { SHONIN_CLAUDE_BIN: standIn, SHONIN_HEARTBEAT: "1s" } });
});
afterAll(() => install.stop());

async function start(...held) {
  const folder = mkdtempSync(join(install.folder, "holds-"));
  const hold = (name) => writeFileSync(join(folder, name), "");
  held.forEach(hold);
  const settings = { env: { HOLDS: folder }, access: { write: [folder] } };
  const task = await submit(install, [], { files, settings });
  return { ...task, hold, release: (name) => rmSync(join(folder, name)) };
}

function running(...cliArgs) {
  const child = install.cli(cliArgs);
  onTestFinished(() => void child.kill());
  let text = "";
  child.all.on("data", (chunk) => {
    text += chunk;
  });
  return { ended: child, shows: (wanted) => eventually(() => expect(text).toContain(wanted)) };
}

async function restart(...newArgs) {
  args.splice(0, args.length, "--port", new URL(install.url).port, ...newArgs);
  await install.kill("SIGINT");
  await install.start();
}

async function open(path) {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page } = await openPage(browser, install);
  await page.goto(path);
  return page;
}

test.skipIf(!needs("tmux"))("on a terminal, the baseline's output does not fill the screen", async () => {
  const task = await start("old");
  await task.approve();
  const command = [process.execPath, shoninBin, "watch", task.id];
  const terminal = openTerminal(command, { cwd: install.folder, env: install.env });
  await terminal.shows("type to steer");
  task.release("old");
  await terminal.shows(/The tests pass on the base commit.*\[exit 0\]/s);
  expect(terminal.screen()).not.toContain("[baseline] │");
});

test("whoever waits for a baseline, a proof or a recheck sees its output, under its name", async () => {
  const task = await start("old", "mixed");
  const logs = running("logs", "-f", task.id);
  await logs.shows("[baseline] │ testing old");
  await task.approve();
  const watch = running("watch", task.id);
  await watch.shows("implementing");
  task.release("old");
  const watched = await watch.ended;
  expect(watched.exitCode, watched.all).toBe(0);
  expect(watched.stderr).toContain("[baseline] │ tested old");
  expect(watched.all).not.toContain("[proof]");

  await logs.shows("[proof] │ testing mixed");
  const again = running("watch", task.id);
  await again.shows("[proof] │ testing mixed");
  task.release("mixed");
  expect(await again.ended).toMatchObject({ exitCode: 0 });
  expect((await logs.ended).stdout).toMatch(/ {2}│ tested new\n.*\[proof\] │ tested mixed/s);

  task.hold("new");
  const recheck = running("recheck", task.id);
  await recheck.shows("[recheck] │ testing new");
  await task.settled();
  const frames = install.client.followTask(task.id, { until: "idle" });
  const types = [];
  for await (const { type, job } of frames) {
    if (job === "recheck" && type === "command_started") task.release("new");
    types.push(type);
  }
  expect(types.slice(-2)).toEqual(["recheck_finished", "end"]);
  expect(await recheck.ended).toMatchObject({
    exitCode: 0,
    stdout: expect.not.stringContaining("[recheck]"),
  });
});

test.skipIf(!needs("chromium"))(
  "the page has a job's output live in Tests, and not in the transcript",
  async () => {
    const task = await start("old", "mixed");
    await task.approve();
    const page = await open(`/tasks/${task.id}`);
    await page.getByText("Created by").waitFor();
    await task.printed("testing old");
    expect(await page.getByRole("tabpanel").innerText()).not.toContain("check.sh");
    await page.getByRole("link", { name: "Watch them run" }).click();
    await page.getByRole("region", { name: "Baseline output" }).getByText("testing old").waitFor();
    task.release("old");

    const proof = page.getByRole("region", { name: "Proof output" });
    await proof.getByText("testing mixed").waitFor();
    task.release("mixed");
    await proof.getByText("running", { exact: true }).waitFor({ state: "detached" });
    const own = page.locator(".task-run", { hasText: "Run 1" });
    await own.getByText("Output").click();
    expect(await own.locator("pre").innerText()).toBe("$ sh check.sh\ntesting new\ntested new");
  },
);

test("with no worker, a task and a merge say that they wait, and what to do", async () => {
  const done = await start();
  await done.run();
  await restart("--concurrency", "0");
  const queued = await start();
  const advice = "Waiting for a worker, since none is running. Start one with `shonin worker`";
  const [watch, merge] = [running("watch", queued.id), running("merge", done.id)];
  await Promise.all([watch.shows(advice), merge.shows(advice)]);

  const list = await install.cli(["list"]);
  expect(list.stderr).toContain(advice);
  for (const { id } of [queued, done]) {
    expect(list.stdout).toMatch(new RegExp(`^${id}\t.*\tworker$`, "m"));
    expect((await install.cli(["show", id])).stdout).toContain(advice);
  }
  if (needs("chromium")) {
    const page = await open("/");
    const inSection = (name) => page.getByRole("region", { name }).getByText("Waiting for a worker");
    await Promise.all([inSection("Waiting").waitFor(), inSection("Finished").waitFor()]);
    await inSection("Finished").click();
    await page.locator(".callout", { hasText: "Start one with shonin worker." }).waitFor();
  }

  await restart();
  expect(await merge.ended).toMatchObject({ exitCode: 0 });
  expect(await watch.ended).toMatchObject({ exitCode: 4 });
  expect([(await done.get()).waiting, (await queued.get()).waiting]).toEqual([null, null]);
});
