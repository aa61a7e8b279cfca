import {
  chmodSync,
  chownSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createClient } from "@shonin/client/client";
import { execa } from "execa";
import { afterAll, expect, test } from "vitest";
import { composeServices } from "./support/compose.ts";
import { shoninBin } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { available, needs } from "./support/needs.ts";
import { handleOn, repoIn, sum, sumProject } from "./support/scenario.ts";
import { freePort, startPostgres } from "./support/services.ts";

const standIn = fileURLToPath(new URL("./support/stand-in-agent.mjs", import.meta.url));
const canRun =
  needs("docker-compose", "postgres", "createdb", "pg_isready", "redis-server", "curl", "setpriv") &&
  available("root, to change users", process.getuid() === 0);
/** In place of the image's `node` and `step`. No account has them. */
const [KEY_OWNER, STEP_USER] = [61000, 61001];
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
  const home = service.worker.environment.SHONIN_HOME;
  const look = `{
    echo "user $(id -u), groups $(id -G), home $HOME, $(grep CapEff /proc/self/status | tr -d '0\\t')"
    env | grep -q postgres: && echo variables
    cat /proc/${stopWorker.pid}/environ >/dev/null && echo environment
    cat ${folder}/ssh/id_ed25519 && echo key
    kill -0 ${stopWorker.pid} && echo signal
    touch ${home}/worker-1/tools/shonin && echo tools
  } 2>/dev/null; echo own > /dev/stderr && mkdir -p ~/.cache/tool && git status --short >/dev/null`;
  const repo = repoIn(
    { folder },
    {
      ...sumProject,
      "look.sh": look,
      ".stand-in.sh": `set -e; bash look.sh > seen; cat > sum.js <<'END'\n${sum.fixed}END\n`,
      "shonin.toml":
        'setup = "mkdir -p node_modules"\ntest = "bash look.sh > again && cmp seen again && node check.js"\n',
    },
  );
  const project = await client.createProject({ repo: pathToFileURL(repo.path).href });
  const { id } = await client.createTask({ project: project.id, prompt: "Fix the sum" });
  const { state, parked } = await handleOn({ client }, id).run();
  expect(state, parked?.message).toBe("done");
  const branch = repo.git("branch", "--list", "--format=%(refname:short)", `shonin/${id}*`);
  expect(repo.git("show", `${branch}:sum.js`)).toBe(sum.fixed.trim());
  expect(repo.git("show", `${branch}:seen`)).toBe(
    `user ${STEP_USER}, groups ${STEP_USER}, home ${folder}/step, CapEff:`,
  );

  const [listed] = JSON.parse((await workers("--json")).stdout);
  const { stdout, stderr } = await workers();
  expect(stdout.split("\t").slice(0, 4)).toEqual([listed.id, listed.host, "working", "2"]);
  expect(stderr).toBe("");

  expect(await stopWorker("SIGTERM")).toBe(0);
  expect((await workers()).stderr).toContain("No worker is taking");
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
  chmodSync(folder, 0o755);
  for (const [name, owner] of Object.entries({ ssh: KEY_OWNER, step: STEP_USER })) {
    mkdirSync(join(folder, name), { mode: 0o700 });
    chownSync(join(folder, name), owner, owner);
  }
  writeFileSync(join(folder, "ssh/id_ed25519"), "made-up\n");
  mkdirSync(join(folder, "bin"));
  copyFileSync(standIn, join(folder, "bin/claude.mjs"));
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

function asProcess(folder, name, { command, environment, healthcheck, cap_add: capabilities }) {
  const home = join(folder, name);
  mkdirSync(home);
  const env = {
    PATH: `${folder}/bin:${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    HOME: home,
    // Only the worker's image has an agent and a user for steps. Docker's defaults forbid namespaces.
    SHONIN_CLAUDE_BIN: join(folder, name === "worker" ? "bin/claude.mjs" : "no-claude"),
    ...(name === "worker" && { SHONIN_STEP_HOME: join(folder, "step"), SHONIN_ISOLATION: "off" }),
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
    const kept = capabilities?.map((each) => `+${each.toLowerCase()}`);
    const limited = kept ? ["setpriv", "--no-new-privs", `--bounding-set=-all,${kept}`] : [];
    const child = exec([...limited, ...command, ...moreArgs], {}, { reject: false, all: true });
    const stop = async (signal) => {
      child.kill(signal);
      return (await child).exitCode;
    };
    cleanups.push(() => stop("SIGINT"));
    const died = child.then(({ all }) => Promise.reject(new Error(`${name} exited:\n${all}`)));
    await Promise.race([died, eventually(async () => expect(await isHealthy(), name).toBe(true))]);
    return Object.assign(stop, { pid: child.pid });
  }
  return { environment, exec, isHealthy, up };
}
