import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { roles } from "@shonin/core/people/roles";
import connect from "postgres";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { claudeBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { needs } from "./support/needs.ts";
import { bash, done, fixes, plans, repoIn, submit, sum, sumProject, write } from "./support/scenario.ts";
import { PASSWORD, startPostgres } from "./support/services.ts";

const names = ["daemon", "project", "task", "dotenv", "npmrc", "json", "pem", "url"];
const planted = Object.fromEntries(names.map((name) => [name, `${name}Zq7"x/+planted-${name}-Wv9`]));
const forUrl = encodeURIComponent(planted.url);
/** Both ends of every planted secret, which no escaping changes, and their middle in base64 at each offset. */
const traces = new RegExp(
  ["Zq7", "Wv9", PASSWORD, ...["planted-", "lanted-", "anted-"].map((text) => btoa(text).slice(0, 8))].join(
    "|",
  ),
);

const printer = `
const fs = require("fs");
const files = [".env", ".npmrc", "keys/account.json", "keys/key.pem"].map((path) => fs.readFileSync(path, "utf8"));
const { FROM_PROJECT, TASK_TOKEN } = process.env;
console.log(files.join(""), JSON.stringify(files), encodeURIComponent(TASK_TOKEN), "has", TASK_TOKEN.length);
console.error(btoa("user:" + FROM_PROJECT).replace(/.{20}/g, "$&\\n"));
const name = TASK_TOKEN.replaceAll('"', "&quot;");
fs.writeFileSync("report.xml", '<testsuite><testcase name="uses ' + name + '"><failure/></testcase></testsuite>');
process.stdout.write(FROM_PROJECT.slice(0, 12));
setTimeout(() => { console.log(FROM_PROJECT.slice(12)); process.exit(1); }, 100);
`;

describe.runIf(needs("initdb", "postgres"))("planted secrets", () => {
  let postgres;
  let install;
  beforeAll(async () => {
    postgres = await startPostgres();
    install = await startInstall({
      agent: claudeBin,
      env: { SHONIN_DATABASE_URL: postgres.url, DEPLOY_TOKEN: planted.daemon },
    });
  });
  afterAll(async () => {
    await install?.stop();
    await postgres?.stop();
  });

  async function answerTo(path, body) {
    const headers = { authorization: `Bearer ${install.token}`, "content-type": "application/json" };
    const request = body ? { method: "POST", body: JSON.stringify(body) } : {};
    return (await fetch(install.url + path, { headers, ...request })).text();
  }

  test("are in no answer, event or line of the log, however they are printed", async () => {
    const repo = repoIn(install, { ...sumProject, "check.js": printer, ".gitignore": "report.xml\n" });
    repo.write({
      ".env": `NODE_ENV=production\nexport API_KEY='${planted.dotenv}' # ours\n`,
      ".npmrc": `//registry.example.com/:_authToken=${planted.npmrc}\n`,
      "keys/account.json": JSON.stringify({ client_secret: planted.json }),
      "keys/key.pem": `-----BEGIN PRIVATE KEY-----\n${planted.pem}\n-----END PRIVATE KEY-----\n`,
    });
    const said = [planted.daemon, planted.dotenv, planted.pem, install.token, PASSWORD].join(" ");
    const cutInSummary = `: ${"x".repeat(182)} '${planted.task}'; node check.js; echo // >> sum.js`;
    const turns = [plans(`Use ${said}.`), [bash(cutInSummary), done()], [{ text: `Is it ${said}?` }]];
    const task = await submit(install, turns, {
      repo,
      projectSettings: { env: { FROM_PROJECT: planted.project } },
      settings: { env: { TASK_TOKEN: planted.task }, copy: [".env", ".npmrc", "keys"], report: "report.xml" },
    });

    const parked = await task.run();
    expect(parked.parked.message).toBe(`Is it ${Array(5).fill("[redacted]").join(" ")}?`);
    expect(parked.testRuns[0].failedTests).toEqual(["uses [redacted]"]);
    expect(parked.baseline.report).toContain("NODE_ENV=production");
    expect((await task.events("tool_result"))[0].text).toContain(`[redacted] has ${planted.task.length}`);

    const database = connect(postgres.url);
    const rows = await database`select json from shonin.events
      union all select record::text from shonin.tasks union all select value::text from shonin.results`;
    await database.end();
    const ofTask = ["", "/log", "/receipt", "/receipt?format=markdown", "/snapshot", "/events?until=settled"];
    const paths = [
      "/v1/status",
      "/v1/workers",
      "/v1/projects",
      "/v1/tasks",
      ...ofTask.map((end) => `/v1/tasks/${task.id}${end}`),
    ];
    const answers = await Promise.all(paths.map((path) => answerTo(path)));
    for (const text of [...answers, ...rows.map(({ json }) => json ?? ""), install.log]) {
      expect(text).not.toMatch(traces);
      expect(text).not.toContain(install.token);
    }
  });

  test("by every route reach the steps, and no route, stream, webhook or export of any role", async () => {
    const { client } = install;
    const sent = [];
    const receiver = createServer(async (request, response) =>
      response.end(String(sent.push(await readText(request)))),
    );
    await once(receiver.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => receiver.close());
    const by = (route) => `Zq7-by-${route}-Wv9`;
    const webhook = await client.createWebhook({
      url: `http://127.0.0.1:${receiver.address().port}/${by("webhook")}`,
    });
    await client.createAccount({ label: "other", variables: { ANTHROPIC_API_KEY: by("account") } });

    const plain = ["STRIPE_SK", "FROM_PROJECT", "AT_GATE", "IN_REPLY"];
    const values = plain.map((name) => `$${name}`).join(" ");
    const question = { text: `Is it ${by("task")}, or ${by("approval")}?` };
    const leaks = [bash(`echo ${values}; echo ${values} > config.txt`), write("sum.js", sum.fixed), done()];
    const task = await submit(install, [plans(), [question], leaks], {
      projectSettings: { env: { FROM_PROJECT: by("typo") }, holdout: `true ${by("holdout")}` },
      settings: { env: { STRIPE_SK: by("task") } },
    });
    await task.run({ env: { AT_GATE: by("approval") } });
    await client.updateProject(task.project, { settings: { env: { FROM_PROJECT: by("project") } } });
    const parked = await task.reply({ text: "Both", settings: { env: { IN_REPLY: by("reply") } } });

    expect((await task.turn(2)).toolResults[0]).toContain(
      ["task", "project", "approval", "reply"].map(by).join(" "),
    );
    expect(parked).toMatchObject({ state: "needs_human", findings: [{ kind: "secret_in_change" }] });
    expect(parked.parked.message).toContain("config.txt");
    expect(task.repo.git("branch", "--list", "shonin/*")).toBe("");
    expect(await (await client.diff(task.id)).text()).toContain(`+${Array(4).fill("[redacted]").join(" ")}`);
    await eventually(() => expect(sent).toHaveLength(3));
    await client.removeWebhook(webhook.id);
    await client.cancel(task.id);

    const { paths } = JSON.parse(await answerTo("/openapi.json"));
    // A backup must hold them to restore them.
    const routes = Object.keys(paths).filter((path) => paths[path].get && path !== "/v1/backup");
    const asked = [...routes, "/v1/tasks/{id}/receipt?format=markdown"].map((path) =>
      path
        .replace("{id}", path.startsWith("/v1/tasks") ? task.id : task.project)
        .replace(/{\w+}/, parked.base.commit),
    );
    for (const role of roles) {
      const { token } = await client.createToken({ name: role, role });
      const asHistory = await fetch(`${install.url}/v1/tasks/${task.id}/history/${parked.commit}`, {
        headers: { authorization: `Bearer ${token}` },
      });
      expect(asHistory.status, role).toBe(["viewer", "member"].includes(role) ? 403 : 200);
      for (const path of asked) {
        const response = await fetch(install.url + path, { headers: { authorization: `Bearer ${token}` } });
        if (path.endsWith("/bundle"))
          expect(response.status, role).toBe(["viewer", "member"].includes(role) ? 403 : 200);
        let text = "";
        for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
          text += chunk;
          if (path === "/v1/events" && text.includes('"cancelled"')) break;
        }
        expect(text, `${role} ${path}`).not.toMatch(/Zq7-|-Wv9/);
      }
    }
    const exported = await install.cli(["logs", task.id, "--json"]);
    expect(exported.stdout).toContain("IN_REPLY");
    expect([...sent, exported.all, install.log].join()).not.toMatch(traces);
  });

  test("are masked in the error of a check that could not be run", async () => {
    const secret = "Kd4-in-a-path-Xm2";
    const repo = repoIn(install, sumProject, { parent: mkdtempSync(join(install.folder, secret)) });
    const task = await submit(install, [plans(), fixes], { repo, settings: { env: { TASK_TOKEN: secret } } });
    expect((await task.run()).state).toBe("done");
    rmSync(repo.path, { recursive: true });

    await install.client.merge(task.id, {});
    await eventually(async () => expect((await task.get()).merge.status).toBe("refused"));
    expect((await task.get()).merge.message).toContain("[redacted]");
    expect(JSON.stringify(await task.events("merge_finished")) + install.log).not.toContain(secret);
  });

  test("in a repository's URL are in no project, name or error", async () => {
    const repo = repoIn(install);
    repo.git("update-server-info");
    const server = createServer(({ url }, response) => {
      const path = join(repo.path, ".git", url.replace(/^\/shop\.git|\?.*/g, ""));
      if (existsSync(path)) response.end(readFileSync(path));
      else response.writeHead(404, { "content-type": "text/plain" }).end(`Nothing for ${planted.url}`);
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const origin = `http://me:${forUrl}@127.0.0.1:${server.address().port}`;
    const made = await answerTo("/v1/projects", { repo: `${origin}/shop.git` });
    const refused = await answerTo("/v1/projects", { repo: `${origin}/missing.git` });
    server.close();

    expect(JSON.parse(made)).toMatchObject({ name: "shop", repo: expect.stringContaining("//(hidden)@") });
    expect(refused).toContain("Nothing for [redacted]");
    expect(made + refused + (await answerTo("/v1/projects")) + install.log).not.toMatch(traces);
  });
});
