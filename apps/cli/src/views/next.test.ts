import { presentTask } from "@shonin/core/task/record";
import { drive } from "@shonin/core/task/testing/driver";
import { expect, test } from "vitest";
import { backlogSteps, nextSteps } from "./next.ts";

const commands = (task, verb) =>
  nextSteps(task)
    .map(([command]) => command)
    .filter((command) => command.startsWith(verb));

test.each(["question", "budget", "paused", "setup"])(
  "the reply to a park for %s names that park",
  (reason) => {
    const task = {
      ...presentTask(drive().task),
      state: "needs_human",
      parked: { id: "7", reason, message: "" },
    };
    expect(commands(task, "reply")).toEqual([expect.stringMatching(/^reply t1 (\S+ )*--park 7$/)]);
  },
);

test("a plan is sent back by its hash", () => {
  expect(commands(presentTask(drive().plan("abcd").task), "revise")).toEqual([
    'revise t1 "NOTE" --plan abcd',
  ]);
});

test("a backlog's items are started where they were listed", () => {
  const items = [{ file: "TODO.md", number: 1, status: "open", task: null }];
  const run = "run --from TODO.md --project api --repo '../my code' --base next";
  const steps = backlogSteps(items, { project: "api", repo: "../my code", base: "next" });
  expect(steps.map(([command]) => command)).toEqual([run, `${run} --all`]);
});

test("a backlog's tasks merge in order, each into the target of its refused merge", () => {
  const done = presentTask(drive().approved().attempt("a").tests(null).deliver().task);
  const merges = [null, null, { status: "refused", target: "release" }, null];
  const items = merges.map((merge, index) => ({ status: "open", task: { ...done, id: `t${index}`, merge } }));
  expect(backlogSteps(items, {}).map(([command]) => command)).toEqual([
    "merge t0 t1",
    "merge t2 --into release",
    "merge t3",
  ]);
});
