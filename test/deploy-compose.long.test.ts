import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createClient } from "@shonin/client/client";
import { execa } from "execa";
import { afterAll, expect, test } from "vitest";
import { composeServices } from "./support/compose.ts";
import { shoninBin } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { needs } from "./support/needs.ts";
import { handleOn, repoIn, sum, sumProject } from "./support/scenario.ts";
import { freePort, startPostgres } from "./support/services.ts";

const standIn = fileURLToPath(new URL("./support/stand-in-agent.mjs", import.meta.url));
const canRun = needs("docker-compose", "postgres", "createdb", "pg_isready", "redis-server", "curl");
const cleanups = [];

afterAll(async () => {
  for (const cleanup of cleanups.toReversed()) await cleanup();
});

test.skipIf(!canRun)("the compose file's services, run as processes, take a task to done", async () => {
  const { folder, url, service } = await stage();
  const { POSTGRES_USER, POSTGRES_PASSWORD, POSTGRES_DB } = service.postgres.environment;
  await service.postgres.exec(["createdb", "-h", "127.0.0.1", "-U", POSTGRES_USER, POSTGRES_DB], {
    PGPASSWORD: POSTGRES_PASSWORD,
    PGPORT: service.postgres.port,
  });
  expect(await service.postgres.isHealthy()).toBe(true);
  await service.redis.up(["--bind", "127.0.0.1", "--port", service.redis.port]);
  const redisSetting = async (name) =>
    (await service.redis.exec(["redis-cli", "-p", service.redis.port, "config", "get", name])).stdout;
  expect(await redisSetting("appendonly")).toContain("yes");
  expect(await redisSetting("maxmemory-policy")).toContain("noeviction");

  await service.server.up();
  const tokenFile = join(service.server.environment.SHONIN_HOME, "token");
  const client = createClient({ url, token: readFileSync(tokenFile, "utf8").trim() });
  const workers = (...args) => service.server.exec(["shonin", "workers", ...args]);
  expect(await workers()).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining("No worker is taking"),
  });

  const stopWorker = await service.worker.up();
  const repo = repoIn(
    { folder },
    { ...sumProject, ".stand-in.sh": `cat > sum.js <<'END'\n${sum.fixed}END\n` },
  );
  const project = await client.createProject({ repo: pathToFileURL(repo.path).href });
  const { id } = await client.createTask({ project: project.id, prompt: "Fix the sum" });
  expect(await handleOn({ client }, id).run()).toMatchObject({ state: "done" });
  const branch = repo.git("branch", "--list", "--format=%(refname:short)", `shonin/${id}*`);
  expect(repo.git("show", `${branch}:sum.js`)).toBe(sum.fixed.trim());

  const [listed] = JSON.parse((await workers("--json")).stdout);
  const { stdout, stderr } = await workers();
  expect(stdout.split("\t").slice(0, 4)).toEqual([listed.id, listed.host, "working", "2"]);
  expect(stderr).toBe("");

  expect(await stopWorker("SIGTERM")).toBe(0);
  expect((await workers()).stderr).toContain("No worker is taking");
  const home = service.worker.environment.SHONIN_HOME;
  for (const file of readdirSync(home, { recursive: true }).filter((path) => /^[^/]+\/heartbeat$/.test(path)))
    utimesSync(join(home, file), new Date(), new Date(Date.now() - 60_000));
  expect(await service.worker.isHealthy()).toBe(false);
});

/** Each service gets a folder in place of its container, and a loopback port in place of its name. */
async function stage() {
  const folder = mkdtempSync(join(tmpdir(), "shonin-compose-"));
  cleanups.push(() => rmSync(folder, { recursive: true, force: true }));
  const [services, postgres] = await Promise.all([composeServices(), startPostgres()]);
  cleanups.push(postgres.stop);
  mkdirSync(join(folder, "bin"));
  symlinkSync(shoninBin, join(folder, "bin/shonin"));
  const ports = { 5432: new URL(postgres.url).port, 6379: await freePort(), 7466: await freePort() };
  const portOf = { postgres: ports[5432], redis: ports[6379] };

  const onThisMachine = ([name, service]) => {
    const local = JSON.stringify(service)
      .replace(/(?<=@)(postgres|redis)(?=:)|0\.0\.0\.0/g, "127.0.0.1")
      .replace(/\b(5432|6379|7466)\b/g, (port) => ports[port])
      .replaceAll("/var/lib/shonin", join(folder, name, "state"));
    return [name, { ...asProcess(folder, name, JSON.parse(local)), port: portOf[name] }];
  };
  const service = Object.fromEntries(Object.entries(services).map(onThisMachine));
  return { folder, service, url: `http://127.0.0.1:${ports[7466]}` };
}

function asProcess(folder, name, { command, environment, healthcheck }) {
  const home = join(folder, name);
  mkdirSync(home);
  const env = {
    PATH: `${folder}/bin:${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    HOME: home,
    // Only the worker's image has an agent.
    SHONIN_CLAUDE_BIN: name === "worker" ? standIn : join(home, "no-claude"),
    ...environment,
  };
  const exec = ([program, ...args], more = {}, options = {}) =>
    execa(program, args, { cwd: home, env: { ...env, ...more }, extendEnv: false, ...options });
  const [kind, ...check] = healthcheck.test;
  const isHealthy = async () =>
    !(await exec(kind === "CMD" ? check : ["sh", "-c", ...check], {}, { reject: false })).failed;

  /** Gives a function that sends the process a signal, and waits for its exit code. */
  async function up(moreArgs = []) {
    expect(await isHealthy(), `${name}, before it starts`).toBe(false);
    const child = exec([...command, ...moreArgs], {}, { reject: false, all: true });
    const stop = async (signal) => {
      child.kill(signal);
      return (await child).exitCode;
    };
    cleanups.push(() => stop("SIGINT"));
    const died = child.then(({ all }) => Promise.reject(new Error(`${name} exited:\n${all}`)));
    await Promise.race([died, eventually(async () => expect(await isHealthy(), name).toBe(true))]);
    return stop;
  }
  return { environment, exec, isHealthy, up };
}
