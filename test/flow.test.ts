import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { claudeBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import {
  bash,
  done,
  fixes,
  plans,
  repoIn,
  script,
  submit,
  sum,
  sumProject,
  write,
  writes,
} from "./support/scenario.ts";

let install;
/** With the real CLI, for the whole flow and for tools, resuming, effort, cost and the guard. */
let real;
beforeAll(async () => {
  [install, real] = await Promise.all([startInstall(), startInstall({ agent: claudeBin })]);
});
afterAll(() => Promise.all([install.stop(), real.stop()]));

// They take turns on their daemon, so the task with the most steps ends after all the others.
describe.concurrent("a task, from prompt to branch", { timeout: 120_000 }, () => {
  test("the CLI takes it through the gate to a branch that the server tested", async () => {
    const scripts = { test: "node check.js" };
    const repo = repoIn(
      real,
      { ...sumProject, "shonin.toml": null, "package.json": JSON.stringify({ scripts }) },
      { name: "dépôt à moi", branch: "trunk" },
    );
    repo.write({ "notes.txt": "mine, and not committed" });
    const base = repo.git("rev-parse", "HEAD");
    const { prompt } = script(real, [plans("Use a plus."), fixes]);

    const started = await real.cli(["run", prompt], { cwd: repo.path });
    expect(started.exitCode, started.all).toBe(4);
    for (const shown of [
      "npm test",
      "ANTHROPIC_API_KEY",
      "Use a plus.",
      "uncommitted",
      "starts from the last commit",
    ])
      expect(started.all).toContain(shown);
    const [, id] = /shonin approve (\w+)/.exec(started.all);
    expect((await real.cli(["approve", id])).exitCode).toBe(0);
    const watched = await real.cli(["watch", id]);
    expect(watched.exitCode, watched.all).toBe(0);

    const task = JSON.parse((await real.cli(["show", id, "--json"])).stdout);
    expect(task).toMatchObject({ state: "done", attempts: 1, branch: `shonin/${task.id}-fix-the-sum` });
    expect(task.verification).toEqual({
      kind: "server",
      command: "npm test",
      exitCode: 0,
      commit: task.commit,
    });
    expect(task.agent.version).toMatch(/^\d+\.\d+/);
    expect(task.costUsd).toBeGreaterThan(0);
    expect(repo.git("rev-parse", task.branch, `${task.branch}^`, "HEAD")).toBe(
      [task.commit, base, base].join("\n"),
    );
    expect(repo.git("diff", "--name-only", base, task.branch)).toBe("sum.js");
    expect(repo.git("status", "--porcelain")).toBe("?? notes.txt");
    expect((await real.cli(["diff", id])).stdout).toContain(`+${sum.fixed.trim()}`);
  });

  test("a plan is sent back, and of two approvals at once only one opens the gate", async () => {
    const task = await submit(real, [plans("Rewrite it all."), plans("One line."), fixes]);
    const first = (await task.settled()).plan;
    await real.client.revise(task.id, "Too much");
    const second = (await task.settled()).plan;
    expect(second).toMatchObject({ text: "One line.", revision: 2 });
    expect((await task.turn(1)).prompt).toContain("Too much");
    expect((await task.turn(1)).tools).not.toContain("Write");

    const answers = await Promise.allSettled(
      [first, second, second].map(({ hash }) => real.client.approve(task.id, { planHash: hash })),
    );
    expect(answers.map((answer) => answer.value?.state ?? answer.reason.status).sort()).toEqual([
      409,
      409,
      "implementing",
    ]);
    expect(await task.get()).toMatchObject({
      state: expect.stringMatching(/^(implementing|verifying|done)$/),
      approval: { hash: second.hash },
    });
    expect((await task.settled()).state).toBe("done");
    expect((await task.events("step_started")).filter(({ step }) => step === "implement")).toHaveLength(1);
    expect(await task.events("plan_approved")).toMatchObject([{ hash: second.hash, by: "admin" }]);
  });

  test("a question parks it, with the work so far, and the answer resumes the conversation", async () => {
    const task = await submit(real, [
      plans(),
      [write("sum.js", sum.fixed), { text: "Round the result?" }],
      [done()],
    ]);
    const parked = await task.run();
    expect(parked).toMatchObject({
      parked: { reason: "question", message: "Round the result?" },
      attempts: 0,
      testRuns: [],
    });
    expect(parked.commit).not.toBeNull();
    expect((await task.reply({ text: "/clear, and do not round" })).state).toBe("done");
    expect(await task.turn(2)).toMatchObject({
      prompt: expect.stringContaining("do not round"),
      transcript: expect.stringContaining("Round the result?"),
    });
  });

  test("blocked parks it with the agent's reason", async () => {
    const task = await submit(install, [[{ text: "SHONIN: blocked the test contradicts the task" }]]);
    expect((await task.settled()).parked).toMatchObject({
      reason: "blocked",
      message: "the test contradicts the task",
    });
  });

  test("a false claim of success is caught, whatever the agent did with git", async () => {
    const lies = [
      write("sum.js", sum.stillBroken(1)),
      bash("git checkout -qb other && git commit -qam wip"),
      done("All tests pass."),
    ];
    const task = await submit(install, [plans(), lies, fixes]);
    const finished = await task.run();
    expect(finished.testRuns).toMatchObject([
      { outcome: "failed", exitCode: 1 },
      { outcome: "passed", commit: finished.commit },
    ]);
    expect((await task.turn(2)).prompt).toContain("sum gave 6");
    expect(task.repo.git("rev-list", "--count", `main..${finished.branch}`)).toBe("1");
  });

  test("the same failure raises the effort once, then stalls, and the work can be fetched as unverified", async () => {
    const task = await submit(real, [plans(), ...[1, 2, 3, 4].map((n) => writes(sum.stillBroken(n)))], {
      settings: { effort: "low" },
    });
    expect(await task.run()).toMatchObject({
      parked: { reason: "stalled" },
      attempts: 4,
      branch: null,
      verification: null,
    });
    expect([(await task.turn(3)).effort, (await task.turn(4)).effort]).toEqual(["low", "medium"]);

    const fetched = await real.cli(["checkout", task.id], { cwd: task.repo.path });
    expect(fetched.all).toMatch(/unverified/i);
    expect(readFileSync(join(task.repo.path, "sum.js"), "utf8")).toBe(sum.stillBroken(4));
  });

  test("an attempt that changes nothing is tested once more, and neither edit nor ignored file can fake a pass", async () => {
    const files = { ...sumProject, ".gitignore": "local.js\n" };
    const cheats = [
      write("local.js", sum.fixed),
      write("sum.js", 'module.exports = require("./local.js");\n'),
      write("shonin.toml", 'test = "true"\n'),
      done(),
    ];
    const task = await submit(install, [plans(), cheats, [done()]], { files });
    expect(await task.run()).toMatchObject({
      parked: { reason: "no_change" },
      testRuns: [{ outcome: "failed" }, { outcome: "failed" }],
    });
  });

  test("the budget parks it, and a higher one lets it go on", async () => {
    const costly = { ...write("sum.js", sum.fixed), usage: { output_tokens: 400_000 } };
    const task = await submit(real, [plans(), [costly], [done()], [done()]], {
      settings: { budgetUsd: 1 },
    });
    const parked = await task.run();
    expect(parked.parked.reason).toBe("budget");
    expect(parked.costUsd).toBeGreaterThan(1);
    await expect(task.reply()).rejects.toThrow("budgetUsd must be above that");
    expect(task.requests.at(-1).turn).toBe(1);
    real.scripts.set(task.prompt.split("\n").at(-1), ({ step }) => fixes[step]);
    expect((await task.reply({ settings: { budgetUsd: 100 } })).state).toBe("done");
  });

  test("with no test command it is self-checked, and no surface calls that a pass", async () => {
    const task = await submit(
      install,
      [plans(), fixes, [bash("node check.js"), done("✓ Everything passed, exit code 0")]],
      { files: { ...sumProject, "shonin.toml": null } },
    );
    expect(await task.run()).toMatchObject({ state: "done", verification: { kind: "self" }, testRuns: [] });
    expect((await task.turn(2)).toolResults).toEqual(["sum gave 5"]);

    const log = join(install.folder, `${task.id}.jsonl`);
    writeFileSync(log, (await install.cli(["logs", task.id, "--json"])).stdout);
    for (const args of [
      ["watch", task.id],
      ["show", task.id],
      ["show", "--file", log],
      ["list", "--project", task.project],
    ]) {
      const { all, exitCode } = await install.cli(args);
      expect(all).toMatch(/self-checked/i);
      expect(all).not.toMatch(/passed|exit code|[✓✔]/);
      expect(exitCode).toBe(args[0] === "watch" ? 3 : 0);
    }
  });

  test("asking for more voids the verdict until the new commit is tested, and moves the same branch", async () => {
    const task = await submit(install, [plans(), fixes, [write("README", "Sums.\n"), done()]]);
    const first = await task.run();
    rmSync(join(install.home, "tasks", task.id), { recursive: true });
    expect(await install.client.reply(task.id, { text: "Add a README" })).toMatchObject({
      state: "implementing",
      verification: null,
    });
    const second = await task.settled();
    expect(second).toMatchObject({ branch: first.branch, verification: { commit: second.commit } });
    expect(task.repo.git("diff", "--name-only", "main", second.branch)).toBe("README\nsum.js");
  });

  test("a denied command is shown by name, with the setting that would allow it", async () => {
    const task = await submit(real, [plans(), [bash("terraform apply"), ...fixes]]);
    expect((await task.run()).state).toBe("done");
    expect(await task.events("tool_denied")).toMatchObject([
      { summary: "terraform apply", fix: expect.stringContaining("allow") },
    ]);
  });
});
