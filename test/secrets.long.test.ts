import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import connect from "postgres";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { needs } from "./support/needs.ts";
import { bash, done, fixes, plans, repoIn, submit, sumProject } from "./support/scenario.ts";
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
      union all select record::text from shonin.tasks union all select result::text from shonin.baselines`;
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
