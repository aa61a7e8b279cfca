import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import postgresClient from "postgres";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { standInBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { needs } from "./support/needs.ts";
import { submit, sum, sumProject } from "./support/scenario.ts";
import { PASSWORD, type Service, startPostgres, startRedis } from "./support/services.ts";

const files = {
  ...sumProject,
  ".stand-in.sh": `seq 1 1200; printf '${sum.fixed}' > sum.js; date +%N >> notes.txt\n`,
};

describe.skipIf(!needs("initdb", "postgres", "redis-server"))("a server on Postgres and Redis", () => {
  let install: Awaited<ReturnType<typeof startInstall>>;
  let postgres: Service;
  let redis: Service;

  beforeAll(async () => {
    [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
    const env = { SHONIN_DATABASE_URL: postgres.url, SHONIN_REDIS_URL: redis.url, SHONIN_KEEP_OUTPUT: "1s" };
    install = await startInstall({ agent: standInBin, env });
  });
  afterAll(async () => {
    await install.stop();
    await Promise.all([postgres.stop(), redis.stop()]);
  });

  async function get(path, headers = { authorization: `Bearer ${install.token}` }) {
    const response = await fetch(install.url + path, { headers });
    return `${response.status} ${await response.text()}`;
  }
  const becomes = (path, pattern) => eventually(async () => expect(await get(path)).toMatch(pattern));

  async function run(statement, url = postgres.url) {
    const sql = postgresClient(url, { max: 1, onnotice: () => {} });
    return sql.unsafe(statement).finally(() => sql.end());
  }

  test("metrics need a token, and count tasks, workers, streams and routes", async () => {
    expect(await get("/metrics", {})).toMatch(/^401/);
    const task = await submit(install, [], { files });
    await task.settled();
    await get("/no/such/route");
    const leaving = new AbortController();
    await install.client.followAll({ signal: leaving.signal }).next();
    await becomes("/metrics", /^shonin_streams_open 1$/m);
    const metrics = await get("/metrics");
    for (const line of [
      'shonin_tasks{state="awaiting_approval"} 1',
      "shonin_workers_live 1",
      "shonin_steps_due 0",
    ])
      expect(metrics.split("\n")).toContain(line);
    expect(metrics).toContain('route="/v1/tasks/:id",status="2xx"');
    expect(metrics).not.toMatch(new RegExp(`${task.id}|no/such`));
    leaving.abort();
    await becomes("/metrics", /^shonin_streams_open 0$/m);
  });

  test("old output replays as pruned frames, and its task can go on", async () => {
    const task = await submit(install, [], { files });
    await task.run();
    await eventually(async () => expect(await task.events("command_output")).toEqual([]));
    await eventually(async () => expect(await task.events("command_started")).toEqual([]));
    const log = await task.events();
    for (const [index, frame] of log.entries())
      expect(frame.from ?? frame.seq).toBe((log[index - 1]?.to ?? log[index - 1]?.seq ?? 0) + 1);

    const gap = log.find(({ from, to }) => to - from >= 1200);
    const resumed = [];
    for await (const frame of install.client.followTask(task.id, { after: gap.from + 5 }))
      resumed.push(frame);
    expect(resumed.slice(0, 2)).toEqual([{ ...gap, from: gap.from + 6 }, log[log.indexOf(gap) + 1]]);
    expect(await get(`/v1/tasks/${task.id}/events`)).toContain(
      `id: ${gap.to}\ndata: ${JSON.stringify(gap)}\n`,
    );

    expect((await install.cli(["logs", task.id])).stdout).toContain("Old output was pruned");
    const input = (await install.cli(["logs", task.id, "--json"])).stdout;
    const shown = await install.cli(["show", "--file", "-", "--json"], { input });
    expect(JSON.parse(shown.stdout)).toMatchObject({ id: task.id, state: "done" });
    expect(await (await install.client.diff(task.id)).text()).toContain("a + b");

    const replied = await task.reply({ text: "Add a note" });
    expect(replied.state === "awaiting_approval" ? await task.run() : replied).toMatchObject({
      state: "done",
    });
  });

  test("says when Redis is down", async () => {
    await redis.interrupt();
    await becomes("/readyz", /^503 .*Redis/);
    await redis.resume();
    await becomes("/readyz", /^200/);
  });

  test("says when Postgres is down, and when it is read-only", async () => {
    await postgres.interrupt();
    for (const path of ["/readyz", "/v1/tasks"])
      expect(await get(path)).toMatch(/^503 .*database does not answer/);
    expect(await get("/healthz")).toMatch(/^200/);
    await postgres.resume();
    await becomes("/readyz", /^200/);

    await run("alter system set default_transaction_read_only = on");
    await run("select pg_reload_conf()");
    await becomes("/readyz", /^503 .*read-only/);
    await expect(install.client.createSignInLink()).rejects.toMatchObject({ status: 503 });
    await run("alter system reset default_transaction_read_only");
    await run("select pg_reload_conf()");
    await becomes("/readyz", /^200/);
  });

  test("its check makes Postgres write to its disk", async () => {
    await run("alter system set temp_file_limit = 0");
    await run("select pg_reload_conf()");
    await becomes("/readyz", /^503 .*temp_file_limit/);
    await run("alter system reset temp_file_limit");
    await run("select pg_reload_conf()");
    await becomes("/readyz", /^200/);
  });

  test("says when Postgres hangs", async () => {
    const backends = await run("select pid from pg_stat_activity where application_name = 'shonin'");
    const pids = [postgres.pid(), ...backends.map(({ pid }) => pid)];
    for (const pid of pids) process.kill(pid, "SIGSTOP");
    try {
      for (const answer of await Promise.all([get("/readyz"), get("/v1/tasks")]))
        expect(answer).toMatch(/^503 .*database does not answer/);
    } finally {
      for (const pid of pids) process.kill(pid, "SIGCONT");
    }
    await becomes("/readyz", /^200/);
    await becomes("/v1/tasks", /^200/);
  });

  test("has logged only JSON, with the failures and no secret", () => {
    const lines = install.log
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(lines).toContainEqual(
      expect.objectContaining({ level: "error", route: "/v1/tasks", status: 503 }),
    );
    for (const secret of [PASSWORD, install.token]) expect(install.log).not.toContain(secret);
  });

  test("servers that start at once migrate once, and all refuse a newer database", async () => {
    await run("create database fresh");
    const url = postgres.url.replace(/postgres$/, "fresh");
    const options = { env: { SHONIN_DATABASE_URL: url }, args: ["--concurrency", "0"] };
    const servers = await Promise.all([1, 2, 3].map(() => startInstall(options)));
    for (const server of servers) onTestFinished(server.stop);
    const journal = new URL("../apps/daemon/migrations/meta/_journal.json", import.meta.url);
    expect(await run("table shonin_migrations.applied", url)).toHaveLength(
      JSON.parse(readFileSync(journal, "utf8")).entries.length,
    );

    await Promise.all(servers.map((server) => server.kill("SIGINT")));
    await run(
      "insert into shonin_migrations.applied values (9999999999999); drop schema bullmq cascade",
      url,
    );
    for (const { stderr } of await Promise.all(servers.map((server) => server.cli(["serve", "--port", "0"]))))
      expect(JSON.parse(stderr)).toMatchObject({
        level: "fatal",
        msg: expect.stringContaining("newer version"),
      });
    expect(await run("select from pg_namespace where nspname = 'bullmq'", url)).toHaveLength(0);
  });

  test("a daemon that the CLI started keeps its log short, and says why it cannot start", async () => {
    const home = join(install.folder, "second");
    const cli = (args, env = {}) => install.cli(args, { env: { SHONIN_HOME: home, ...env } });
    const refused = await cli(["list"], { SHONIN_KEEP_OUTPUT: "soon" });
    expect(refused.stderr).toContain('could not start. SHONIN_KEEP_OUTPUT must be a duration such as "30d"');

    writeFileSync(join(home, "daemon.log"), "{}\n".repeat(2_000_000));
    onTestFinished(() => cli(["stop"]));
    await cli(["list"]);
    await eventually(() => expect(statSync(join(home, "daemon.log")).size).toBeLessThan(10_000));
    expect(statSync(join(home, "daemon.log.1")).size).toBeGreaterThan(5_000_000);
  });
});
