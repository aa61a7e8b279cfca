import { describeVerdict } from "@shonin/core/verification/verdict";
import { afterAll, beforeAll, expect, test } from "vitest";
import { claudeBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { done, fixes, plans, submit, sum, write, writes } from "./support/scenario.ts";

const notesOf = (task) => describeVerdict(task).notes.map(({ text }) => text);
let install;

beforeAll(async () => {
  install = await startInstall({ agent: claudeBin });
});
afterAll(() => install?.stop());

test("a failed check goes back to the agent, and one that fails on the base is only shown", async () => {
  const checks = { lint: "! grep -n TODO sum.js", types: "exit 2", format: "no-such-formatter" };
  const task = await submit(install, [plans(), writes(`${sum.fixed}// TODO\n`), fixes], {
    settings: { checks },
  });
  const result = await task.run();
  expect((await task.turn(2)).prompt).toMatch(/The lint check .*2:\/\/ TODO/s);
  expect(result).toMatchObject({ verification: { kind: "server" }, attempts: 2, findings: [] });
  expect(result.checks.map(({ name, status }) => `${name} ${status}`)).toEqual([
    ...["format could_not_run", "lint failed", "types fails_on_base"],
    ...["format could_not_run", "lint passed", "types fails_on_base"],
  ]);
  expect(notesOf(result)).toContain(
    "The types check fails on the base too, so it says nothing about this change.",
  );
  expect((await install.cli(["logs", task.id])).stdout).toMatch(/lint check failed.*lint check passed/s);
  const { stdout } = await install.cli(["show", task.id]);
  expect(stdout).toMatch(/Check +lint: ! grep.*Checks that failed\n +\w{7} +The lint check/s);
  expect(stdout).not.toContain("Test runs that failed");
});

test("mutants of the new lines show what the tests miss, and one reply asks for those tests", async () => {
  const source = "exports.sum = (a, b) => a + b;\nexports.isBig = (n) => n > limit;\nconst limit = 1000;\n";
  const moreTests = write(
    "check.js",
    'const { sum, isBig } = require("./sum.js");\nprocess.exit(sum(2, 3) === 5 && !isBig(1000) ? 0 : 1);\n',
  );
  const task = await submit(install, [plans(), writes(source), [moreTests, done()]], {
    projectSettings: { mutation: true },
  });
  const mutated = async () => {
    await expect.poll(async () => (await task.get()).mutation?.status).toBe("finished");
    return task.get();
  };
  expect((await task.run()).verification.kind).toBe("server");
  const first = await mutated();
  expect(notesOf(first)).toContain(
    "The tests notice 1 of 2 small changes to the new lines. Missed: sum.js:2.",
  );
  expect((await install.cli(["show", task.id])).all).toContain(`reply ${task.id} --survivors`);
  const comments = ["--comment", "sum.js:1", "-1 too", "sum.js:3", "--strict?"];
  expect((await install.cli(["reply", task.id, ...comments, "--survivors"])).exitCode).toBe(0);
  expect((await task.turn(2)).prompt).toMatch(/n >= limit.*-1 too.*--strict\?/s);
  expect(notesOf(await mutated())).toContain("The tests notice 2 of 2 small changes to the new lines.");
  expect((await install.cli(["reply", task.id, "--survivors"])).stderr).toContain("has no survivor");
});

test("a reviewer reads the change without the author's account, and its remarks go back once", async () => {
  const remarks = [{ text: '<remarks>[{"path":"sum.js","line":1,"text":"Strings are joined"}]</remarks>' }];
  const author = [write("sum.js", sum.fixed), done("Trust me.\n<commit_message>Trust me</commit_message>")];
  const task = await submit(install, [plans(), author, remarks, [done("Numbers only.")], remarks], {
    settings: { review: { model: "claude-opus-5" } },
  });
  const result = await task.run();
  const asked = await task.turn(2);
  expect(asked).toMatchObject({ model: "claude-opus-5", prompt: expect.stringContaining(`+${sum.fixed}`) });
  expect(asked.transcript).not.toContain("Trust me");
  expect(asked.tools.join()).not.toMatch(/Bash|Write|Edit/);
  expect((await task.turn(3)).prompt).toContain("Strings are joined");
  expect(result).toMatchObject({ verification: { kind: "server" }, attempts: 2, review: { remarks: 1 } });
  expect(result.comments.at(-1)).toMatchObject({
    isOpinion: true,
    by: "claude (claude-opus-5)",
    code: sum.fixed.trim(),
  });
  for (const command of ["show", "logs", "watch"])
    expect((await install.cli([command, task.id])).stdout).toMatch(
      /a model's opinion, on \w{7}\n.*\n.*Strings are joined/,
    );
  expect((await task.events("cost_reported")).filter(({ payer }) => payer)).toHaveLength(2);
  expect(
    (await install.client.spend()).byProject.find(({ project }) => project.id === task.project).costUsd,
  ).toBe(result.costUsd);
});
