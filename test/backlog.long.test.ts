import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { standInBin } from "./support/agents.ts";
import { shoninBin, startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { needs } from "./support/needs.ts";
import { handleOn, repoIn } from "./support/scenario.ts";
import { openTerminal } from "./support/terminal.ts";

const file = "docs/features/list.md";
const list = (one = "[ ] One", two = "[ ] Two", three = "[ ] Three") =>
  `\uFEFF# Liste é\r\n\r\n* ${one}  \r\n* ${two}\r\n\r\n\`\`\`\r\n* [ ] One\r\n\`\`\`\r\n* ${three}`;

// The agent does some work, and then ticks every item.
const agent = `cat > /dev/null; echo work >> work.txt; sed -i '3,4s/\\[ \\]/[x]/; 9s/\\[ \\]/[x]/' ${file}\n`;

let install;
beforeAll(async () => {
  install = await startInstall({ agent: standInBin });
});
afterAll(() => install.stop());

async function setUp(testCommand = `"grep -q work work.txt"`) {
  const toml = `test = ${testCommand}\nbaseline = false\n`;
  const repo = repoIn(install, { [file]: list(), ".stand-in.sh": agent, "shonin.toml": toml });
  const { id } = await install.client.createProject({ repo: repo.path });
  return {
    repo,
    id,
    cli: (...args) => install.cli(args, { cwd: repo.path }),
    start: async (body) =>
      (await install.client.startBacklog(id, body)).tasks.map((task) => handleOn(install, task.id)),
    fileAt: (commit) => execFileSync("git", ["show", `${commit}:${file}`], { cwd: repo.path }).toString(),
  };
}

test("the tested commit has the item ticked, and none of the agent's ticks", async () => {
  const { repo, cli, start, fileAt } = await setUp();
  repo.write({ [file]: "- [ ] Not committed\n" });
  const args = ["run", "--from", "features/list.md", "--item", "2", "--detach"];
  const started = await install.cli(args, { cwd: join(repo.path, "docs") });
  expect(started.stderr).toContain(`${file} has uncommitted changes`);
  const task = await handleOn(install, started.stdout).run();
  expect(task.prompt).toMatch(/^Two\n/);
  expect(task.verification).toMatchObject({ kind: "server", commit: task.commit });
  expect(fileAt(task.commit)).toBe(list(undefined, "[x] Two"));

  expect((await cli("backlog")).stdout).toContain(`${file}:4\t2\topen\t${task.id}\tTwo`);
  expect((await cli("run", "--from", `${file}:4`)).stderr).toContain(`already has task ${task.id}`);
  await expect(start({ file, line: 3, text: "Other" })).rejects.toThrow("has changed");
  await expect(start({ file, line: 7 })).rejects.toThrow("No item starts at");
  await expect(start({ file: "../list.md" })).rejects.toThrow("from the repository's root");
  await expect(start({ file: "missing.md" })).rejects.toThrow("has no file missing.md");
});

test("a self-checked item is marked so, and skipped from then on", async () => {
  const { repo, id, start, fileAt } = await setUp("false");
  rmSync(join(install.home, "mirrors"), { recursive: true });
  const task = await (await start())[0].run();
  expect(fileAt(task.commit)).toBe(list("[ ] One (self-checked)"));
  repo.git("merge", "--ff-only", task.commit);
  expect((await install.client.backlog(id)).items[0]).toMatchObject({ status: "self_checked", task: null });
  expect((await (await start())[0].get()).backlog).toEqual({ file, text: "Two", nth: 0 });
});

test("two requests at once for an item make one task", async () => {
  const { id, start } = await setUp();
  await Promise.allSettled([start({ file, line: 3 }), start({ file, line: 3 })]);
  expect((await install.client.listTasks({ project: id })).items).toHaveLength(1);
});

test("a chain builds on each commit, and parks after a cancelled task", async () => {
  const { start } = await setUp();
  const [one, two, three] = await start({ all: true });
  expect(await three.get()).toMatchObject({ after: two.id, waiting: { for: "task" } });
  const { commit } = await one.run();
  expect(await two.settled()).toMatchObject({ state: "awaiting_approval", base: { commit } });

  await install.client.cancel(two.id);
  await eventually(async () => expect((await three.get()).state).toBe("needs_human"));
  const again = await start({ all: true });
  expect(again).toHaveLength(1);
  expect(await again[0].get()).toMatchObject({ after: three.id, backlog: { text: "Two" } });
});

test.runIf(needs("tmux"))("run --all asks at each gate, and ends with the merge command", async () => {
  const { repo, id, cli, fileAt } = await setUp();
  const command = [process.execPath, shoninBin, "run", "--from", file, "--all"];
  const terminal = openTerminal(command, { cwd: repo.path, env: install.env });
  await terminal.shows("Go on?");
  terminal.type("y");
  for (const number of [1, 2, 3]) {
    await terminal.shows(new RegExp(`${number}/3 Task[^]*\\[a\\]`));
    terminal.type("a");
  }
  await terminal.shows("[exit 0]");
  const tasks = (await install.client.listTasks({ project: id })).items.toReversed();
  expect(terminal.screen()).toContain(`shonin merge ${tasks.map((task) => task.id).join(" ")}`);
  expect(fileAt(tasks[2].commit)).toBe(list("[x] One", "[x] Two", "[x] Three"));
  expect((await cli("run", "--from", file)).stderr).toContain("already has a task");
});
