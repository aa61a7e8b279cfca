import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, expect, test } from "vitest";
import { standInBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { needs } from "./support/needs.ts";
import { handleOn, repoIn, sum, sumProject } from "./support/scenario.ts";
import { startPostgres, startRedis } from "./support/services.ts";

const received = [];
/** By path, how the next requests are answered. After those, with 200. */
const answers = new Map();
const receiver = createServer(async (request, response) => {
  received.push({ at: Date.now(), path: request.url, headers: request.headers, body: await text(request) });
  const answer = answers.get(request.url)?.shift() ?? 200;
  if (answer === "endless") response.write("and so on");
  else if (answer === 429) response.writeHead(429, { "retry-after": "4" }).end();
  else if (answer !== "never") response.writeHead(answer, { location: "/elsewhere" }).end();
});
const env = {
  SHONIN_CLAUDE_BIN: standInBin,
  SHONIN_PUBLIC_URL: "https://shonin.example.com/",
  SHONIN_HEARTBEAT: "1s",
};
let install;

beforeAll(async () => {
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  install = await startInstall({ env });
});
afterAll(async () => {
  await install?.stop();
  receiver.close().closeAllConnections();
});

const urlOf = (path) => `http://127.0.0.1:${receiver.address().port}${path}`;
const at = (path) => received.filter((request) => request.path === path);
const arrived = (path, count) => eventually(() => expect(at(path)).toHaveLength(count));
const verified = ({ secret }, { body, headers }) => new Webhook(secret).verify(body, headers);

async function newProject(script = `echo '${sum.fixed}' > sum.js`) {
  const { path } = repoIn(install, { ...sumProject, ".stand-in.sh": script });
  const { id: project } = await install.client.createProject({ repo: path });
  return {
    hook: (to, format) => install.client.createWebhook({ url: urlOf(to), format, project }),
    submit: async (prompt = "Fix the sum") =>
      handleOn(
        install,
        (await install.client.createTask({ project, prompt, settings: { baseline: false } })).id,
      ),
  };
}

test("a task's plan and its end are signed and sent, past an endpoint that never answers", async () => {
  const [project, other] = [await newProject(), await newProject()];
  answers.set("/slow", ["never", "never"]);
  const slow = await project.hook("/slow");
  const hook = await project.hook("/quick");
  await other.hook("/other");
  const task = await project.submit();
  const { commit } = await task.run();
  await arrived("/quick", 2);

  const url = `https://shonin.example.com/tasks/${task.id}`;
  expect(at("/quick").map((request) => verified(hook, request))).toMatchObject([
    { type: "task.awaiting_approval", data: { id: task.id, title: "Fix the sum", verdict: null, url } },
    { type: "task.done", data: { commit, verdict: { tone: "verified" } } },
  ]);
  expect(() => verified(slow, at("/quick")[0])).toThrow();
  expect(at("/other")).toEqual([]);
  await install.client.removeWebhook(slow.id);
});

test("a refused merge is sent with its reason", async () => {
  const project = await newProject();
  const task = await project.submit();
  await task.run();
  const hook = await project.hook("/merge");
  await install.client.merge(task.id, { into: "nowhere" });
  await arrived("/merge", 1);
  expect(verified(hook, at("/merge")[0])).toMatchObject({
    type: "task.merge_refused",
    data: { id: task.id, merge: { target: "nowhere", message: expect.stringContaining("nowhere") } },
  });
  await install.client.removeWebhook(hook.id);
});

test("Slack's form keeps a prompt and an agent's words as text", async () => {
  const project = await newProject("exit 1");
  await project.hook("/slack", "slack");
  const task = await project.submit("<!channel> *see* <https://example.com|this>");
  await task.run();
  await install.client.cancel(task.id);
  await arrived("/slack", 3);

  const [, parked, cancelled] = at("/slack").map(({ body }) => JSON.parse(body));
  expect(parked.text).toBe(
    `<https://shonin.example.com/tasks/${task.id}|Task ${task.id} needs a person: blocked>`,
  );
  expect(parked.blocks.slice(1).map((block) => block.text)).toMatchObject([
    { type: "plain_text", text: "repo: &lt;!channel&gt; *see* &lt;https://example.com|this&gt;" },
    { type: "plain_text", text: expect.stringContaining("exit code 1") },
  ]);
  expect(cancelled.text).toContain("was cancelled");
});

test("the CLI adds, tests, lists and removes, and shows the secret once and the path never", async () => {
  answers.set("/private", [307, "endless"]);
  const { stdout: secret, stderr } = await install.cli(["webhook", "add", "-"], {
    input: `${urlOf("/private")}\n`,
  });
  const id = /webhook (\w+)\./.exec(stderr)[1];
  const redirected = await install.cli(["webhook", "test", id]);
  expect(redirected).toMatchObject({ exitCode: 1, all: expect.stringContaining("not followed") });
  expect(at("/elsewhere")).toEqual([]);
  expect(await install.client.testWebhook(id)).toMatchObject({ isDelivered: true });
  expect(verified({ secret }, at("/private")[1])).toMatchObject({ type: "webhook.test" });

  const { stdout: listed } = await install.cli(["webhook", "list", "--json"]);
  expect(JSON.parse(listed).at(-1)).toMatchObject({ id, lastDelivery: { status: 200 } });
  expect(listed + install.log).not.toMatch(/whsec_|\/private/);
  expect((await install.cli(["webhook", "remove", id])).exitCode).toBe(0);
  await expect(install.client.testWebhook(id)).rejects.toMatchObject({ status: 404 });
  await expect(install.client.createWebhook({ url: "not a URL" })).rejects.toMatchObject({ status: 400 });
});

test("a message keeps its id through a 500, and through a kill -9 of its sender", async () => {
  const project = await newProject();
  answers.set("/flaky", [500, "never"]);
  const hook = await project.hook("/flaky");
  await project.submit();
  await arrived("/flaky", 2);
  await install.kill("SIGKILL");
  await install.start();

  await eventually(async () =>
    expect((await install.client.listWebhooks()).items.at(-1).lastDelivery.isDelivered).toBe(true),
  );
  expect(at("/flaky").map((request) => verified(hook, request).type)).toEqual(
    Array(3).fill("task.awaiting_approval"),
  );
  expect(new Set(at("/flaky").map(({ headers }) => headers["webhook-id"])).size).toBe(1);
});

test("Retry-After holds an endpoint's messages, and a 410 stops them until a test is answered", async () => {
  const project = await newProject();
  answers.set("/busy", [429]).set("/gone", [410]);
  await project.hook("/busy");
  const gone = await project.hook("/gone");
  const task = await project.submit();
  await Promise.all([arrived("/busy", 1), arrived("/gone", 1)]);
  await task.run();
  await arrived("/busy", 3);
  expect(at("/busy")[1].at - at("/busy")[0].at).toBeGreaterThanOrEqual(4000);
  expect(at("/gone")).toHaveLength(1);

  expect((await install.client.testWebhook(gone.id)).isDelivered).toBe(true);
  await project.submit();
  await arrived("/gone", 3);
  expect(verified(gone, at("/gone")[2]).type).toBe("task.awaiting_approval");
});

test.runIf(needs("initdb", "postgres", "redis-server", "redis-cli"))(
  "two servers send each try once, though Redis is emptied",
  async ({ onTestFinished }) => {
    const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
    const shared = { ...env, SHONIN_DATABASE_URL: postgres.url, SHONIN_REDIS_URL: redis.url };
    const servers = await Promise.all(
      [[], ["--concurrency", "0"]].map((args) => startInstall({ env: shared, args })),
    );
    onTestFinished(async () => {
      await Promise.all(servers.map((server) => server.stop()));
      await Promise.all([postgres.stop(), redis.stop()]);
    });
    const [{ client }] = servers;
    answers.set("/team", [500]);
    await client.createWebhook({ url: urlOf("/team") });
    const { id: project } = await client.createProject({ repo: repoIn(servers[0]).path });
    await client.createTask({ project, prompt: "Fix the sum", settings: { baseline: false } });
    await arrived("/team", 1);
    const { port, password } = new URL(redis.url);
    const flushed = await execa("redis-cli", ["-h", "127.0.0.1", "-p", port, "flushall"], {
      env: { REDISCLI_AUTH: password },
    });
    expect(flushed.stdout).toBe("OK");

    await eventually(async () =>
      expect((await client.listWebhooks()).items[0].lastDelivery.status).toBe(200),
    );
    expect(at("/team")).toHaveLength(2);
  },
);
