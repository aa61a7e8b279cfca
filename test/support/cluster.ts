import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { createClient } from "@shonin/client/client";
import { execa } from "execa";
import { shoninBin } from "./daemon.ts";
import { startPostgres, startRedis } from "./services.ts";

const standIn = fileURLToPath(new URL("stand-in-agent.mjs", import.meta.url));

/**
 * Servers and workers of the built daemon on real Postgres and Redis, with the stand-in agent. Each has a
 * home of its own, and starts from an empty environment. `isEmbedded` leaves both services out.
 */
export async function startCluster({
  servers: serverCount = 1,
  workers: workerCount = 1,
  serverArgs = ["--concurrency", "0"],
  workerArgs = [],
  env = {},
  isEmbedded = false,
  token = `shonin_${randomBytes(32).toString("base64url")}`,
} = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "shonin-cluster-")));
  const [postgres, redis] = isEmbedded ? [] : await Promise.all([startPostgres(), startRedis()]);
  const shared = { SHONIN_DATABASE_URL: postgres?.url, SHONIN_REDIS_URL: redis?.url, ...env };
  const servers = Array.from({ length: serverCount }, (_, index) =>
    createServer(join(folder, `server-${index + 1}`), serverArgs, shared, token),
  );
  const workers = [];

  const cluster = {
    folder,
    token,
    /** Talks to the first server. Each server has a `client` too. */
    client: servers[0]?.client,
    servers,
    workers,
    postgres,
    redis,
    /** `hides` is a folder that this worker's machine is to lack. */
    async addWorker(args = workerArgs, { hides } = {}) {
      const place = join(folder, `worker-${workers.length + 1}`);
      const worker = createProcess(place, ["worker", ...args], shared, "Working");
      if (hides) worker.wrapper = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", hides];
      workers.push(worker);
      await worker.start();
      return worker;
    },
    /** Ends the servers and workers, and leaves their folders and the services. */
    async stopProcesses() {
      for (const each of [...servers, ...workers])
        for (const name of ["SIGCONT", "SIGINT"]) each.signal(name);
      await Promise.all([...servers, ...workers].map((each) => each.exited));
    },
    async stop() {
      await cluster.stopProcesses();
      await Promise.all([postgres?.stop(), redis?.stop()]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
  try {
    await Promise.all([
      ...servers.map((server) => server.start()),
      ...Array.from({ length: workerCount }, () => cluster.addWorker()),
    ]);
  } catch (error) {
    await cluster.stop();
    throw error;
  }
  return cluster;
}

function createServer(place, args, env, token) {
  const server = createProcess(place, ["serve", "--port", "0", ...args], env, "Serving");
  mkdirSync(server.home, { mode: 0o700 });
  writeFileSync(join(server.home, "token"), `${token}\n`, { mode: 0o600 });
  server.client = createClient({ url: () => server.url, token });
  return server;
}

function createProcess(place, args, moreEnv, readyMessage) {
  const home = join(place, "state");
  mkdirSync(join(place, "user"), { recursive: true });
  const env = {
    PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    HOME: join(place, "user"),
    SHONIN_HOME: home,
    SHONIN_CLAUDE_BIN: standIn,
    ...moreEnv,
  };
  let child = null;

  const self = {
    home,
    env,
    /** Of every life. */
    log: "",
    /** Of its latest life: a worker's id, a server's address, and a promise of `[code, signal]`. */
    id: undefined,
    url: undefined,
    exited: undefined,
    isUp: false,
    wrapper: [],
    get pid() {
      return child.pid;
    },
    /** Does nothing once it has exited, when its pid may be another's. */
    signal(name) {
      if (child?.exitCode === null && child.signalCode === null) process.kill(child.pid, name);
    },
    async start() {
      const options = { env, extendEnv: false, reject: false, buffer: false, stdout: "ignore" };
      const [program, ...rest] = [...self.wrapper, process.execPath, shoninBin, ...args];
      child = execa(program, rest, options);
      self.exited = once(child, "exit").finally(() => Object.assign(self, { isUp: false }));
      const ready = await new Promise((resolve, reject) => {
        createInterface({ input: child.stderr }).on("line", (line) => {
          self.log += `${line}\n`;
          if (line.includes(`"msg":"${readyMessage}"`)) resolve(JSON.parse(line));
        });
        child.then(() => reject(new Error(`shonin ${args[0]} exited:\n${self.log.slice(-4000)}`)));
      });
      Object.assign(self, { id: ready.worker, url: ready.url, isUp: true });
    },
  };
  return self;
}
