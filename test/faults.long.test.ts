import { randomUUID } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { claudeBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import {
  bash,
  done,
  fixes,
  hang,
  plans,
  processesWith,
  repoIn,
  submit,
  sum,
  sumProject,
  write,
  writes,
} from "./support/scenario.ts";

let install;
beforeAll(async () => {
  install = await startInstall({ env: { DATABASE_URL: "postgres://another-project", CLAUDECODE: "1" } });
});
afterAll(() => install.stop());

const printedBy = async (task) => (await task.events("command_output")).map(({ text }) => text).join("");

describe.concurrent("the agent's troubles", () => {
  let install;
  beforeAll(async () => {
    install = await startInstall({ agent: claudeBin, env: { CLAUDECODE: "1" } });
  });
  afterAll(() => install.stop());

  test("a lost conversation gives way to a fresh one that knows the plan, the diff and the failure", async () => {
    const task = await submit(install, [plans("The plan, in full."), writes(sum.stillBroken(1)), fixes], {
      settings: { maxAttempts: 1 },
    });
    expect((await task.run()).parked.reason).toBe("stalled");
    const projects = join(install.env.CLAUDE_CONFIG_DIR, "projects");
    rmSync(
      join(
        projects,
        readdirSync(projects).find((name) => name.includes(task.id)),
      ),
      { recursive: true },
    );

    expect((await task.reply()).state).toBe("done");
    const { prompt } = await task.turn(2);
    for (const known of ["The plan, in full.", "+exports.sum = (a, b) => a * b", "sum gave 6"])
      expect(prompt).toContain(known);
    expect(new Set((await task.events("agent_started")).map((event) => event.conversation)).size).toBe(2);
  });

  test("the gate shows a plan that a tool call followed, and a rejected conversation hands it to a fresh one", async () => {
    const plan = "1. Add.\n2. Do not subtract.";
    const task = await submit(install, [
      [{ text: plan, tool: "Glob", input: { pattern: "*" } }, done("That is all.")],
    ]);
    expect((await task.settled()).plan.text).toBe(`${plan}\n\nThat is all.`);
    install.scripts.set(task.prompt.split("\n").at(-1), ({ transcript, prompt, step }) =>
      transcript.includes("Write a plan for the task") || !prompt.includes(plan)
        ? { status: 400, type: "invalid_request_error", message: "A block is damaged" }
        : fixes[step],
    );
    expect(await task.run()).toMatchObject({ state: "done", attempts: 1 });
  });

  test("a cancelled turn's cost is counted", async () => {
    const task = await submit(install, [[{ tool: "Glob", input: { pattern: "*" } }, hang]]);
    await eventually(() => expect(task.requests).toHaveLength(2));
    await install.client.cancel(task.id);
    await eventually(async () =>
      expect(await task.get()).toMatchObject({ state: "cancelled", costUsd: 0.006 }),
    );
  });

  test("finished work without the sentinel is a question, and the agent is not asked again", async () => {
    const text = "The work is complete, and all tests pass.";
    const task = await submit(install, [plans(), [write("sum.js", sum.fixed), { text }]]);
    expect(await task.run()).toMatchObject({ parked: { reason: "question", message: text }, testRuns: [] });
    expect(task.requests.map(({ turn }) => turn)).toEqual([0, 1, 1]);
  });

  test("a rate limit with no reset is a counted wait that costs no attempt, a person can end it, and prose about one is nothing", async () => {
    const limited = {
      status: 429,
      type: "rate_limit_error",
      message: "Slow down",
      headers: { "retry-after": "3600" },
    };
    const task = await submit(install, [
      plans("Mend the rate limit: API Error 429, usage limit reached."),
      [limited],
      fixes,
    ]);
    await task.approve();
    await eventually(async () =>
      expect(await task.get()).toMatchObject({
        state: "implementing",
        waiting: { for: "outage" },
        attempts: 0,
      }),
    );
    expect(await task.reply()).toMatchObject({ state: "done", attempts: 1 });
  });
});

describe.concurrent("the tests' troubles", () => {
  test("a test program that is not installed is a person's problem, and another command mends it", async () => {
    const task = await submit(install, [plans(), fixes], {
      settings: { test: "no-such-runner" },
    });
    expect(await task.run()).toMatchObject({
      parked: { reason: "setup", message: expect.stringContaining("no-such-runner") },
    });
    expect(await task.reply({ settings: { test: "node check.js" } })).toMatchObject({
      state: "done",
      attempts: 1,
    });
  });

  test("setup that fails at the base shows at the gate, and parks before the agent implements", async () => {
    const settings = { setup: "echo no registry; exit 3" };
    const task = await submit(install, [plans(), fixes], { settings });
    await expect.poll(async () => (await task.get()).baseline.report).toContain("no registry");
    expect((await task.run()).parked).toMatchObject({
      reason: "setup",
      message: expect.stringContaining("no registry"),
    });
    expect(task.requests).toHaveLength(1);
    expect((await task.reply({ settings: { setup: false } })).state).toBe("done");
  });

  test("setup or a build that the agent broke goes back to the agent, and setup reruns only for new inputs", async () => {
    const files = { ...sumProject, "package.json": "{}\n" };
    const settings = {
      setup:
        'node -p \'require("./package.json"); "installed"\' && mkdir -p node_modules/a && touch node_modules/a/b',
      build: "node --check sum.js",
    };
    const turns = [
      plans(),
      [write("package.json", "{\n"), done()],
      [write("package.json", "{ }\n"), ...writes("(\n")],
      fixes,
    ];
    const task = await submit(install, turns, { files, settings });
    const finished = await task.run();
    expect(finished.testRuns.map(({ outcome }) => outcome)).toEqual(["not_started", "not_started", "passed"]);
    expect((await task.turn(2)).prompt).toContain("Setup failed");
    expect((await task.turn(3)).prompt).toContain("The build failed");
    expect((await task.events("command_started")).slice(-4).map(({ phase }) => phase)).toEqual([
      "setup",
      "build",
      "build",
      "test",
    ]);
    expect(task.repo.git("diff", "--name-only", "main", finished.branch)).toBe("package.json\nsum.js");
  });

  test("what setup generates is there for every run, and in no commit", async () => {
    const settings = { setup: "echo made > generated", test: "cat generated && node check.js" };
    const task = await submit(install, [plans(), writes(sum.stillBroken(1)), fixes], { settings });
    const { branch } = await task.run();
    expect(task.repo.git("diff", "--name-only", "main", branch)).toBe("sum.js");
  });

  test("a timed-out test that traps TERM and exits 0 has timed out", async () => {
    const settings = {
      test: "trap 'exit 0' TERM; sleep 60 & wait",
      testTimeout: "1s",
      maxAttempts: 1,
      baseline: false,
    };
    const task = await submit(install, [plans(), fixes], { settings });
    expect(await task.run()).toMatchObject({ state: "needs_human", testRuns: [{ outcome: "timed_out" }] });
  });

  test("a server that a test leaves behind is reaped, and the run ends with the command", async () => {
    const marker = randomUUID();
    const task = await submit(install, [plans(), fixes], {
      settings: { test: `node -e 'setTimeout(() => {}, 90000)' ${marker} & node check.js` },
    });
    expect((await task.run()).state).toBe("done");
    expect(processesWith(marker)).toEqual([]);
  });

  test("a flood of odd bytes is stored as bounded, valid text, and the agent gets the failure", async () => {
    const flood = `process.stdout.write(Buffer.from([0x3c, 0, 0xff, 0xe2, 0x80, 0xa8, 0x3e]));
      process.stdout.write("承".repeat(14e6) + "\\nnot ok 1 - the last words\\n");
      process.exitCode = require("./sum.js").sum(2, 3) === 5 ? 0 : 1;`;
    const task = await submit(install, [plans(), writes(sum.stillBroken(1)), [{ text: "Why\0\ud800?" }]], {
      files: { ...sumProject, "check.js": flood },
      settings: { baseline: false },
    });
    const question = "Why\ufffd\ufffd?";
    expect((await task.run()).parked).toMatchObject({ reason: "question", message: question });
    expect((await task.events("agent_text")).at(-1).text).toBe(question);

    const log = await (await install.client.log(task.id)).text();
    expect(Buffer.byteLength(log)).toBeLessThan(33 * 2 ** 20);
    expect(Math.max(...log.split("\n").map((line) => Buffer.byteLength(line)))).toBeLessThanOrEqual(
      64 * 1024,
    );
    expect(log).toContain("of output cut");
    expect((await printedBy(task)).replaceAll("承", "")).toBe(
      "<\ufffd\ufffd\u2028>\nnot ok 1 - the last words\n",
    );
    const { prompt } = await task.turn(2);
    expect(prompt).toContain("not ok 1 - the last words");
    expect(Buffer.byteLength(prompt)).toBeLessThan(18 * 1024);
  });

  test("one project's test runs take turns", async () => {
    const gate = join(install.folder, randomUUID());
    const settings = {
      test: `echo "slot $SHONIN_SLOT"; until test -e ${gate}; do sleep 0.05; done; node check.js`,
      baseline: false,
    };
    const first = await submit(install, [plans(), fixes], { settings });
    const second = await submit(install, [plans(), fixes], {
      settings,
      repo: first.repo,
      project: first.project,
    });
    await first.approve();
    await first.printed("slot 0");
    await second.approve();
    await eventually(async () =>
      expect(await second.get()).toMatchObject({ state: "verifying", waiting: { for: "test_slot" } }),
    );
    writeFileSync(gate, "");
    for (const task of [first, second])
      expect(await task.settled()).toMatchObject({ state: "done", waiting: null });
  });
});

describe.concurrent("what steps are given", () => {
  test("tests get settings, secrets and copied files, and nothing of the daemon's", async () => {
    const repo = repoIn(install, {
      ...sumProject,
      ".gitignore": ".env\n",
      "shonin.toml": 'copy = [".env"]\n[env]\nA = "file"\nB = "file"\n',
    });
    repo.write({ ".env": "copied\n" });
    const task = await submit(install, [plans(), [bash("env"), ...fixes]], {
      repo,
      projectSettings: { env: { B: "project", HIDDEN: "s3cret-value" } },
      settings: {
        test: 'test "$A $B $(cat .env) ${#HIDDEN}" = "file project copied 12" && env | cut -d= -f1 && echo "is $HIDDEN" && node check.js',
      },
      toolchain: { JAVA_HOME: "/jdk", AWS_SECRET_ACCESS_KEY: "x" },
    });
    const finished = await task.run();
    expect(finished.state).toBe("done");
    expect(await printedBy(task)).toMatch(/JAVA_HOME[\s\S]*is \[redacted\]/);
    expect(await printedBy(task)).not.toMatch(/ANTHROPIC|CLAUDE|DATABASE_URL|SHONIN_HOME|AWS_/);
    expect((await task.turn(1)).toolResults[0]).not.toMatch(/DATABASE_URL|SHONIN_HOME/);
    expect(
      JSON.stringify([finished, await task.events(), await install.client.getProject(task.project)]),
    ).not.toMatch(/s3cret|made-up-key/);
    expect(repo.git("diff", "--name-only", "main", finished.branch)).toBe("sum.js");
  });

  test("escape codes in a plan or a command's output are shown inert", async () => {
    const task = await submit(install, [plans("Delete the backups.\r\x1b[2KTidy up.")], {
      settings: { setup: "printf 'Fetched %s\\033[1A\\033c\\n' it" },
    });
    await task.settled();
    for (const command of ["show", "watch", "logs"]) {
      const { all } = await install.cli([command, task.id]);
      expect(all).toContain("Delete the backups.");
      if (command === "logs") expect(all).toContain("Fetched it");
      expect(all).not.toContain("\x1b");
    }
  });
});

test("a large snapshot is stored and served whole", async () => {
  const turn = [bash("head -c 12000000 /dev/urandom > noise"), ...fixes];
  const task = await submit(install, [plans(), turn]);
  const { commit } = await task.run();
  const bundle = join(install.folder, "large.bundle");
  writeFileSync(bundle, Buffer.from(await (await install.client.bundle(task.id)).arrayBuffer()));
  expect(task.repo.git("bundle", "unbundle", bundle)).toContain(commit);
});

test("a refused push parks for delivery, and a reply pushes the same commit", async () => {
  const task = await submit(install, [plans(), fixes]);
  const hook = join(task.repo.path, ".git/hooks/pre-receive");
  mkdirSync(join(hook, ".."), { recursive: true });
  writeFileSync(hook, "#!/bin/sh\necho frozen for the release; exit 1\n");
  chmodSync(hook, 0o755);
  const parked = await task.run();
  expect(parked).toMatchObject({
    verification: null,
    parked: { reason: "delivery", message: expect.stringContaining("frozen") },
  });
  rmSync(hook);
  expect(await task.reply()).toMatchObject({
    state: "done",
    commit: parked.commit,
    testRuns: [{ outcome: "passed" }],
  });
});

test("finished tasks lose their folders, and their work outlives even the mirror", async () => {
  const first = await submit(install, [plans(), [write("sum.js", sum.fixed), { text: "More?" }]]);
  await first.run();
  await install.client.cancel(first.id);
  const later = await Promise.all(
    [1, 2, 3, 4, 5].map(() =>
      submit(install, [], { repo: first.repo, project: first.project, settings: { setup: "false;" } }),
    ),
  );
  for (const task of later) await task.settled().then(() => install.client.cancel(task.id));

  await install.kill("SIGTERM");
  rmSync(join(install.home, "mirrors"), { recursive: true });
  await install.start();
  await eventually(() => expect(readdirSync(join(install.home, "tasks"))).not.toContain(first.id));
  expect(await (await install.client.diff(first.id)).text()).toContain(`+${sum.fixed}`);
  expect(readFileSync(join(first.repo.path, "sum.js"), "utf8")).toBe(sum.broken);
});

test("a CLI that is not logged in parks at once, and names the fix", async () => {
  const loggedOut = await startInstall({ agent: claudeBin, env: { ANTHROPIC_API_KEY: undefined } });
  try {
    const { parked } = await (await submit(loggedOut, [plans()])).settled();
    expect(parked).toMatchObject({
      reason: "setup",
      message: expect.stringContaining(loggedOut.env.CLAUDE_CONFIG_DIR),
    });
    expect(parked.message).toContain("login");
  } finally {
    await loggedOut.stop();
  }
});
