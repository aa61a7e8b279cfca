import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { offlineCodex } from "@shonin/scripted-model/codex-environment";
import { afterAll, beforeAll, expect, test } from "vitest";
import { claudeBin, codexBin } from "./support/agents.ts";
import { shoninBin, startInstall } from "./support/daemon.ts";
import {
  bash,
  done,
  fixes,
  handleOn,
  hang,
  held,
  plans,
  repoIn,
  script,
  submit,
  sum,
  sumProject,
  write,
  writes,
} from "./support/scenario.ts";
import { openTerminal } from "./support/terminal.ts";

let install;

const cli = (...args) => install.cli(args);
const inTerminal = (args, env = {}) =>
  openTerminal([process.execPath, shoninBin, ...args], {
    cwd: install.folder,
    env: { ...install.env, TMPDIR: install.folder, ...env },
  });

function file(name, content) {
  writeFileSync(join(install.folder, name), content);
  return name;
}

beforeAll(async () => {
  const env = ({ url, home }) => ({ ...offlineCodex({ url, home }), SHONIN_CODEX_BIN: codexBin });
  install = await startInstall({ agent: claudeBin, env });
});
afterAll(() => install?.stop());

test("in watch, a person edits the plan, adds a note, types to the agent and pauses it", async () => {
  const call = held(write("sum.js", sum.fixed));
  const untilMessage = Array(200).fill(bash("sleep 0.2"));
  const task = await submit(install, [plans(), [call, ...untilMessage], [hang], [done("It adds now.")]]);
  const terminal = inTerminal(["watch", task.id], { VISUAL: "sed -i 's/Add in/Use plus in/'" });
  await terminal.shows("[e]dit");
  terminal.type("e");
  await terminal.shows(/revision 2 \w+ · edited by.*Use plus in.*Approve this plan\?/s);
  terminal.type("w");
  await terminal.shows("Approve with this note:");
  terminal.type("No new file");
  await terminal.shows("Implementing");
  expect((await task.turn(1)).prompt).toMatch(/Use plus in.*No new file/s);

  terminal.press("Keep the");
  await terminal.shows(/\n> Keep the$/);
  call.release();
  await terminal.shows(/Bash sleep 0.2\n> Keep the$/);
  terminal.type(" name");
  await terminal.shows(/\(queued\): Keep the name\n +It is queued for its next tool call/);
  await terminal.shows("The agent has read the message");
  await task.turn(2);

  terminal.press("half a thought");
  await terminal.shows("> half a thought");
  terminal.press("\x1b");
  await terminal.shows(/was not sent.*half a thought.*What now\?/s);
  terminal.type("r");
  await terminal.shows("Enter to go on");
  terminal.type("");
  await terminal.shows(/Verified by the server.*In the agent's words.*\n│ It adds now.*\[exit 0\]/s);
  expect((await cli("show", task.id)).stdout).toMatch(/Note from.*No new file.*· read\n +│ Keep the name/s);
});

test("an answer starts a task, and no edit of its plan is lost", async () => {
  const repo = repoIn(install);
  const fetches = { tool: "WebFetch", input: { url: "http://127.0.0.1:1/bug", prompt: "What is it?" } };
  const model = script(install, [[done("It subtracts.")], [fetches, ...plans()], [hang]]);
  const ask = (...more) =>
    cli("ask", model.prompt, "--repo", repo.path, "--attach", file("run.log", "got -1"), ...more);
  for (const [bad, cause] of [
    [file("big", Buffer.alloc(5 * 2 ** 20 + 1)), "limit of 5 MiB"],
    [file("empty", ""), "it is empty"],
    ["gone", "no such file"],
  ])
    expect(await ask("--attach", bad)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
  const asked = await ask();
  expect(asked).toMatchObject({ exitCode: 0, stdout: "It subtracts." });
  expect(asked.stderr).not.toMatch(/^ {2}(Test|Mutation) /m);
  expect((await model.turn(0)).prompt).toContain("got -1");
  const [, question] = /shonin run --answer (\w+)/.exec(asked.stderr);
  const shown = (await cli("show", question)).all;
  expect(shown).toMatch(/answered.*run\.log.*│ It subtracts/s);
  expect(shown).not.toMatch(/verif|shonin (merge|receipt|diff)/i);
  expect((await cli("list")).stdout).toContain(`${question}\tdone\tanswered`);

  const task = handleOn(install, (await cli("run", "--answer", question, "--detach")).stdout);
  const { plan } = await task.settled();
  expect((await cli("watch", task.id)).stdout).toContain(`shonin revise ${task.id} --allow-tool`);
  expect((await cli("revise", task.id, "No", "--plan", "zzzz")).stderr).toContain("not the current plan");
  const edit = (EDITOR) =>
    install.cli(["approve", task.id, "--edit", "--note", "Be brief"], {
      env: { EDITOR, TMPDIR: install.folder },
    });
  const kept = ({ stderr }) => readFileSync(/kept in (.*)/.exec(stderr)[1], "utf8");
  expect(await edit("true")).toMatchObject({ exitCode: 4, stderr: expect.stringContaining("unchanged") });
  expect(await edit("truncate -s 0")).toMatchObject({
    exitCode: 4,
    stderr: expect.stringContaining("blank"),
  });
  expect(kept(await edit('f() { echo Mine > "$1"; return 1; }; f'))).toBe("Mine\n");
  expect(kept(await edit("truncate -s 300K"))).toContain(plan.text);
  expect(await task.get()).toMatchObject({ plan, approval: null });
  expect((await edit("sed -i s/Add/Plus/")).stdout).toContain("Approved revision 2");
  expect((await model.turn(2)).prompt).toMatch(/Plus in place.*Be brief/s);

  expect((await cli("pause", task.id)).stdout).toContain("is paused");
  expect((await cli("list", "--inbox")).stdout).toMatch(
    new RegExp(`^${task.id}\tneeds_human\tpaused[^\n]*$`),
  );
  await cli("cancel", task.id);
});

test("a reviewer comments on lines, sees what git sees, and goes back", async () => {
  const files = { ...sumProject, "crlf.txt": "one\r\n", latin: Buffer.from([0xe9, 10]), link: "text\n" };
  const odd = String.raw`echo one > crlf.txt; printf '\350\n' > latin; ln -sf sum.js link; chmod +x sum.js; echo x > 'space '; echo y > "$(printf 'n\351')"`;
  const task = await submit(install, [plans(), fixes, [bash(odd), done()], [done("Left it.")]], {
    files,
    settings: { shell: "any" },
  });
  const first = await task.run();
  await cli("diff", task.id);
  expect((await cli("reply", task.id, "--comment", "sum.js:1")).exitCode).toBe(2);
  await cli("reply", task.id, "--comment", "sum.js:1", "Why plus?", "--comment", "sum.js:-1", "Why minus?");
  const second = await task.settled();
  expect((await task.turn(2)).prompt).toContain(`sum.js:1\n> ${sum.fixed}Why plus?`);
  expect((await cli("show", task.id)).stdout).toMatch(/sum\.js:-1 .*\n.*a - b;\n +│ Why minus\?/);

  const fromGit = execFileSync("git", ["diff", "--binary", "--full-index", first.commit, second.commit], {
    cwd: task.repo.path,
    env: install.env,
  });
  const fresh = () =>
    install.cli(["diff", task.id, "--new"], { encoding: "latin1", stripFinalNewline: false });
  expect((await fresh()).stdout).toBe(fromGit.toString("latin1"));
  expect((await fresh()).stdout).toBe("");
  const terminal = inTerminal(["diff", task.id, "--from", "1"]);
  await terminal.shows("[exit 0]");
  for (const text of [
    "-one^M\n+one\n",
    "-\\xe9\n+\\xe8",
    "120000 (symbolic link)",
    "100755 (executable)",
    "+++ b/space·",
    "n\\351",
  ])
    expect(terminal.screen()).toContain(text);

  expect((await cli("attempts", task.id)).stdout).toMatch(/Attempt 1\ttests: passed.*\n.*Attempt 2.*current/);
  expect((await cli("completion", "fish", "--", "rewind", task.id, "")).stdout).toContain(
    first.commit.slice(0, 7),
  );
  expect((await cli("rewind", task.id, "7")).stderr).toContain("has no attempt 7");
  await cli("rewind", task.id, "1", "Leave it");
  expect(await task.settled()).toMatchObject({ summary: "Left it." });
  expect((await cli("diff", task.id, "--from", first.commit)).stdout).toBe("");
});

test("at the budget, the prompt names a new ceiling, and one that is too low is refused", async () => {
  const task = await submit(install, [plans()], { settings: { budgetUsd: 0.001 } });
  const terminal = inTerminal(["watch", task.id]);
  await terminal.shows("[b]udget");
  terminal.type("b");
  await terminal.shows(/so far; such as 1\):/);
  terminal.type("0.001");
  await terminal.shows(/must be above that.*What now\?/s);
  terminal.type("c");
  await terminal.shows("[exit 5]");
});

test("a stall, a refused merge and a resolved conflict each say what the person needs", async () => {
  const resolves = [write("sum.js", sum.fixed), done("I dropped their change.")];
  const turns = [plans(), writes(sum.stillBroken(1)), fixes, resolves];
  const task = await submit(install, turns, { settings: { maxAttempts: 1 } });
  await task.run();
  const stalled = (await cli("watch", task.id)).stdout;
  expect(stalled).toMatch(/stalled.*The last test run.*│ sum gave 6/s);
  await task.reply({ text: "Add them", settings: { maxAttempts: 9 } });

  task.repo.write({ "sum.js": "exports.sum = (a, b) => b - a;\n" });
  expect((await cli("merge", task.id)).exitCode).toBe(1);
  const inbox = inTerminal(["list", "--inbox"]);
  await inbox.shows(new RegExp(`${task.id} .*needs you: .*\n +│ Not merged.*is checked out`));
  task.repo.commit("Swap");
  const merged = await cli("merge", task.id);
  expect(merged.stdout).toMatch(
    /Resolved conflicts with main: sum\.js.*agent's words.*│ I dropped their change/s,
  );
});

test("a message to Codex waits for its next turn, and the task says so", async () => {
  const answer = held(done());
  const task = await submit(install, [[answer], plans("Add, and keep the name.")], {
    settings: { agent: "codex" },
  });
  await task.turn(0);
  const waits = "queued for its next turn, since codex cannot be steered";
  expect((await cli("say", task.id, "Keep the name")).stdout).toContain(waits);
  expect((await cli("show", task.id)).stdout).toContain(waits);
  answer.release();
  expect(await task.settled()).toMatchObject({ messages: [{ status: "read" }] });
  expect((await task.turn(1)).prompt).toContain("Keep the name");
});
