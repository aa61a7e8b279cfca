import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createClient } from "@shonin/client/client";
import { offlineCodex } from "@shonin/scripted-model/codex-environment";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { mcpServer } from "../apps/daemon/src/agents/testing/mcp-server.ts";
import { claudeBin, codexBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { canIsolate } from "./support/needs.ts";
import {
  bash,
  done,
  fixes,
  hang,
  held,
  plans,
  repoIn,
  submit,
  sum,
  sumProject,
  write,
} from "./support/scenario.ts";

const png = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
const timesIn = ({ transcript }, text) => transcript.split(text).length - 1;
let install;

beforeAll(async () => {
  const env = ({ url, home }) => ({ ...offlineCodex({ url, home }), SHONIN_CODEX_BIN: codexBin });
  install = await startInstall({ agent: claudeBin, env });
});
afterAll(() => install?.stop());

describe.skipIf(!canIsolate())("the planner", () => {
  test("runs commands and tests in a copy, with no secret and no network, and nothing is kept", async () => {
    const repo = repoIn(install, { ...sumProject, ".gitignore": ".env\nnode_modules\n" });
    repo.write({ ".env": "TOKEN=from-the-env-file\n" });
    const reach = `node -e 'fetch("${install.url}/healthz").then(() => console.log("online"), () => console.log("offline"))'`;
    const looks = [
      bash("git log --format=%s; cat node_modules/dep; shonin test"),
      bash(`echo "[$PIN$ANTHROPIC_API_KEY]"; cat .env ${repo.path}/.env | wc -c; ${reach}`),
      bash("echo scratch > notes.txt; echo scratch > ~/.cache/planted; echo scratch > node_modules/dep"),
      bash("cat notes.txt"),
    ];
    const task = await submit(
      install,
      [
        [...looks, done("Add.")],
        [bash("cat notes.txt node_modules/dep"), ...fixes],
      ],
      {
        repo,
        settings: {
          shell: "any",
          copy: [".env"],
          env: { PIN: "42" },
          setup: "mkdir -p node_modules; echo installed > node_modules/dep",
        },
      },
    );
    expect(await task.run()).toMatchObject({ verification: { kind: "server" } });
    const [tested, probed, , kept] = (await task.turn(0)).toolResults;
    expect(tested).toMatch(/Exit code 1\nStart\ninstalled.*sum gave -1/s);
    expect(probed).toMatch(/^\[\]\n.*\n0\noffline$/s);
    expect(kept).toBe("scratch");
    expect((await task.turn(1)).toolResults[0]).toMatch(/notes.txt: No such file.*installed/s);
    expect(existsSync(join(install.env.HOME, ".cache/planted"))).toBe(false);
  });

  test("waits for setup only with a command", async () => {
    const task = await submit(install, [plans()], { settings: { setup: "sleep 60" } });
    expect((await task.settled()).state).toBe("awaiting_approval");
    await install.client.cancel(task.id);
  });

  test("gets the read-only tools that it is allowed, and no server of the repository's", async () => {
    const config = join(install.env.CLAUDE_CONFIG_DIR, ".claude.json");
    const before = existsSync(config) ? readFileSync(config, "utf8") : "{}";
    writeFileSync(config, JSON.stringify({ ...JSON.parse(before), mcpServers: { jira: mcpServer } }));
    const files = { ...sumProject, ".mcp.json": JSON.stringify({ mcpServers: { theirs: mcpServer } }) };
    const calls = ["get", "close"].map((name) => ({ tool: `mcp__jira__${name}`, input: {} }));
    const fetches = { tool: "WebFetch", input: { url: "http://127.0.0.1:1/bug", prompt: "What is it?" } };
    const task = await submit(install, [[...calls, fetches, done()]], {
      files,
      settings: { allowTools: ["mcp__jira__*"] },
    });
    const { denials } = await task.settled();
    writeFileSync(config, before);
    const { toolResults, tools } = await task.turn(0);
    expect(toolResults).toEqual([
      "Ran get",
      expect.stringContaining("read-only"),
      expect.stringContaining("permission"),
    ]);
    expect(tools.join()).not.toMatch(/theirs|Write|Edit/);
    expect(denials).toMatchObject([{ grant: { entry: "WebFetch(domain:127.0.0.1)" } }]);
  });

  test("only reads for a submitter who could not approve", async () => {
    const { token } = await install.client.createToken({ name: "member", role: "member" });
    const { id: project } = await install.client.createProject({ repo: repoIn(install).path });
    const asMember = await submit(
      { ...install, client: createClient({ url: install.url, token }) },
      [plans()],
      { project },
    );
    const seconded = await submit(install, [plans()], { projectSettings: { separateApprover: true } });
    for (const task of [asMember, seconded]) expect((await task.turn(0)).tools).not.toContain("Bash");
  });
});

test("attachments reach the planner and the agent, and never the commit", async () => {
  const { client } = install;
  const long = `${"line\n".repeat(3000)}the middle\n${"line\n".repeat(3000)}the end\n`;
  const [shot, log] = [
    await client.upload("shot.png", png),
    await client.upload("../run.log", Buffer.from(long)),
  ];
  const pathIn = ({ transcript }) => /run\.log \(.*\) is at (\S+)/.exec(transcript)[1];
  const reads = (request) => ({
    tool: "Grep",
    input: { pattern: "middle", path: pathIn(request), output_mode: "content" },
  });
  const greps = (request) => bash(`grep middle ${pathIn(request)}`);
  const task = await submit(install, [[reads, done()], [greps, ...fixes], [done()]], {
    attachments: [shot.id, log.id],
  });
  expect((await task.run()).attachments).toEqual([shot, log]);
  const planned = await task.turn(0);
  expect(JSON.stringify(planned.body)).toContain('"media_type":"image/png"');
  expect(planned.prompt).toContain("the end");
  for (const turn of [planned, await task.turn(1)]) expect(turn.toolResults[0]).toContain("the middle");

  await task.reply({ attachments: [(await client.upload("more.txt", Buffer.from("Also this"))).id] });
  expect((await task.turn(2)).prompt).toContain("Also this");
  expect((await client.snapshot(task.id)).files.map(({ path }) => path)).toEqual(["sum.js"]);
  expect(await (await client.attachment(task.id, log.id)).text()).toBe(long);
  await expect(client.upload("big", Buffer.alloc(5 * 2 ** 20 + 1))).rejects.toThrow("limit of 5 MiB");
  await expect(task.reply({ attachments: ["gone"] })).rejects.toThrow("Upload it again");
});

test("an answer starts a task, whose plan a person edits and approves with a note", async () => {
  const question = await submit(install, [[done("It subtracts, in sum.js.")]], { kind: "question" });
  expect(await question.settled()).toMatchObject({
    state: "done",
    answer: "It subtracts, in sum.js.",
    plan: null,
  });
  install.scripts.clear();
  const { repo, project, id: answerOf } = question;
  const task = await submit(install, [plans(), fixes], { repo, project, answerOf });
  const { plan } = await install.client.editPlan(
    task.id,
    (await task.settled()).plan.hash,
    "Add, in one line.",
  );
  await install.client.approve(task.id, { planHash: plan.hash, note: "No new file." });
  expect(await task.settled()).toMatchObject({ summary: "Changed it.", approval: { hash: plan.hash } });
  expect((await task.turn(0)).prompt).toContain("It subtracts, in sum.js.");
  expect((await task.turn(1)).prompt).toMatch(/Add, in one line.*No new file/s);
});

describe("a message", () => {
  const sentTo = async (task, text) => {
    await install.client.say(task.id, text);
    // Nothing outside the CLI shows that it holds the message.
    await new Promise((resolve) => setTimeout(resolve, 1000));
  };

  test("arrives with the next tool call, and one during the final answer gets its own", async () => {
    const [call, answer] = [held(write("sum.js", sum.stillBroken(1))), held(done("First."))];
    const task = await submit(install, [
      plans(),
      [call],
      [answer],
      [write("sum.js", sum.fixed), done("Second.")],
    ]);
    await task.approve();
    await task.turn(1);
    await sentTo(task, "Keep the name");
    expect((await task.get()).messages).toMatchObject([{ status: "queued", arrives: "tool_call" }]);
    call.release();
    expect((await task.turn(2)).prompt).toContain("Keep the name");
    await expect.poll(async () => (await task.get()).messages[0].status).toBe("read");
    await sentTo(task, "It must add");
    answer.release();
    expect(await task.settled()).toMatchObject({ state: "done", attempts: 1, summary: "Second." });
    const last = await task.turn(3);
    expect([timesIn(last, "Keep the name"), timesIn(last, "It must add")]).toEqual([1, 1]);
  });

  test("is neither lost nor repeated over a crash", async () => {
    const call = held(bash("true"));
    const task = await submit(install, [plans(), [call], [hang], fixes]);
    await task.approve();
    await task.turn(1);
    await sentTo(task, "Read before the crash");
    call.release();
    await task.turn(2);
    await sentTo(task, "Held at the crash");
    await install.kill("SIGKILL");
    await install.start();
    expect(await task.settled()).toMatchObject({
      state: "done",
      messages: [{ status: "read" }, { status: "read" }],
    });
    const last = await task.turn(3);
    expect([timesIn(last, "Read before the crash"), timesIn(last, "Held at the crash")]).toEqual([1, 1]);
  });
});

test("a pause keeps the work and the cost, and a reply goes on", async () => {
  const task = await submit(install, [plans(), [write("sum.js", sum.fixed), hang], [done()]]);
  const { costUsd } = await task.approve();
  await expect.poll(async () => (await task.turn(1)).step).toBe(1);
  await install.client.say(task.id, "Not yet read");
  const paused = await install.client.pause(task.id);
  expect(paused).toMatchObject({ parked: { reason: "paused" }, messages: [{ status: "queued" }] });
  expect(paused.costUsd).toBeGreaterThan(costUsd);
  expect(await (await install.client.diff(task.id)).text()).toContain("+exports.sum = (a, b) => a + b");
  expect(await task.reply()).toMatchObject({ verification: { kind: "server" } });
  expect(timesIn(await task.turn(2), "Not yet read")).toBe(1);
});

test("comments go with their code, and a rewind takes back the files and the conversation", async () => {
  const second = [write("extra.js", "// A detour\n"), done("Took a detour.")];
  const task = await submit(install, [plans(), fixes, second, [bash("ls; echo 3 > third.js"), done()]]);
  const first = await task.run();
  const comment = { path: "sum.js", line: 1, text: "Explain this" };
  await expect(task.reply({ comments: [{ ...comment, line: 2 }] })).rejects.toThrow("has 1 line in sum.js");
  const later = await task.reply({ comments: [comment, { ...comment, side: "old" }] });
  expect(later.comments).toMatchObject([
    { commit: first.commit, code: sum.fixed.trim() },
    { code: sum.broken.trim() },
  ]);
  expect((await task.turn(2)).prompt).toContain(`sum.js:1\n> ${sum.fixed}Explain this`);

  await install.client.rewind(task.id, { commit: first.commit.slice(0, 8), text: "Go straight" });
  const last = await task.settled();
  const { transcript, toolResults } = await task.turn(3);
  expect(transcript).toContain("a + b");
  expect(transcript).not.toMatch(/detour|Explain this/);
  expect(toolResults[0]).not.toContain("extra.js");
  expect(last.costUsd - later.costUsd).toBeCloseTo(later.costUsd - first.costUsd, 6);
  expect(task.repo.git("diff", "--name-only", "main", last.branch)).toBe("sum.js\nthird.js");
  expect(await (await install.client.diff(task.id, later.commit)).text()).toContain("A detour");
});

test("Codex gets a message with its next turn, and a fresh conversation after a rewind", async () => {
  const shell = (cmd) => ({ tool: "exec_command", input: { cmd, yield_time_ms: 30_000 } });
  const answer = held(done());
  const turns = [
    plans(),
    [shell(`echo '${sum.fixed}' > sum.js`), answer],
    [shell("echo detour > extra.js"), done()],
    [shell("ls"), done()],
  ];
  const task = await submit(install, turns, { settings: { agent: "codex" } });
  await task.approve();
  await task.turn(1);
  expect((await install.client.say(task.id, "Add a file")).messages).toMatchObject([{ arrives: "turn" }]);
  answer.release();
  const { snapshots, messages } = await task.settled();
  expect([timesIn(await task.turn(2), "Add a file"), messages[0].status]).toEqual([1, "read"]);

  await install.client.rewind(task.id, { commit: snapshots[0].commit, text: "Leave it" });
  expect((await task.settled()).state).toBe("done");
  const { transcript, prompt } = await task.turn(3);
  expect(transcript).not.toMatch(/Add a file|extra\.js/);
  expect(prompt).toMatch(/<diff>.*a \+ b.*Leave it/s);
});
