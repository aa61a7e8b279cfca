import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { chown, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { inject } from "vitest";
import { findProgram, needs } from "./needs.ts";

export type Service = {
  url: string;
  pid(): number;
  /** Takes the server down, and `resume` brings it back on its port: Postgres with its data, Redis empty. */
  interrupt(): Promise<void>;
  resume(): Promise<void>;
  stop(): Promise<void>;
};

export type Configuration = {
  name: string;
  isAvailable: boolean;
  start(): Promise<{ databaseUrl?: string; redisUrl?: string; stop(): Promise<void> }>;
};

export const PASSWORD = "made-up-password";

/** For `describe.each`. Each `start` gives an empty database; with no `databaseUrl`, use a new folder. */
export const configurations: Configuration[] = [
  { name: "PGlite", isAvailable: true, start: async () => ({ stop: async () => {} }) },
  {
    name: "Postgres",
    isAvailable: needs("initdb", "postgres"),
    async start() {
      const postgres = await startPostgres();
      return { databaseUrl: postgres.url, stop: postgres.stop };
    },
  },
  {
    name: "Postgres and Redis",
    isAvailable: needs("initdb", "postgres", "redis-server"),
    async start() {
      const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
      const stop = async () => void (await Promise.all([postgres.stop(), redis.stop()]));
      return { databaseUrl: postgres.url, redisUrl: redis.url, stop };
    },
  },
];

// Postgres refuses to run as root.
const postgresUser = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

/** The benchmarks run outside vitest, so they bring a `parent` folder, and they want real commits. */
export async function startPostgres({
  parent = inject("servicesFolder"),
  fsync = "off",
} = {}): Promise<Service> {
  const folder = await createPostgresFolder(parent);
  await execa("cp", ["-pR", `${await initialisedCluster(parent)}/data/.`, folder]);
  const settings = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    `fsync=${fsync}`,
    "shared_buffers=16MB",
  ];
  return startService({
    program: "postgres",
    args: (port) => ["-D", folder, "-p", port, ...settings.flatMap((setting) => ["-c", setting])],
    url: (port) => `postgres://shonin:${PASSWORD}@127.0.0.1:${port}/postgres`,
    folder,
    user: postgresUser,
  });
}

export async function startRedis({ parent = inject("servicesFolder") } = {}): Promise<Service> {
  return startService({
    program: "redis-server",
    args: (port) => ["--bind", "127.0.0.1", "--port", port, "--save", "", "--requirepass", PASSWORD],
    url: (port) => `redis://:${PASSWORD}@127.0.0.1:${port}`,
    folder: await mkdtemp(join(parent, "redis-")),
  });
}

/** In front of a Postgres of `startPostgres`, with its defaults but for the mode. */
export async function startPgBouncer(postgres: Service, mode: string): Promise<Service> {
  const folder = await createPostgresFolder(inject("servicesFolder"));
  writeFileSync(join(folder, "users"), `"shonin" "${PASSWORD}"\n`);
  const config = (port) => `[databases]
* = host=127.0.0.1 port=${new URL(postgres.url).port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = ${mode}
`;
  return startService({
    program: "pgbouncer",
    args(port) {
      writeFileSync(join(folder, "config"), config(port));
      return ["config"];
    },
    url: (port) => `postgres://shonin:${PASSWORD}@127.0.0.1:${port}/postgres`,
    folder,
    user: postgresUser,
  });
}

async function startService(
  { program, args, url, folder, user = undefined },
  triesLeft = 3,
): Promise<Service> {
  const port = await freePort();
  const start = () => startServer(program, args(port), { cwd: folder, ...user });
  let server: Awaited<ReturnType<typeof start>>;
  try {
    server = await start();
  } catch (error) {
    // Another test can take the port between its being found and being bound.
    if (triesLeft === 0 || !String(error).includes("already in use")) throw error;
    return startService({ program, args, url, folder, user }, triesLeft - 1);
  }
  return {
    url: url(port),
    pid: () => server.pid,
    interrupt: () => server.stop(),
    async resume() {
      server = await start();
    },
    async stop() {
      await server.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

async function startServer(program, args, options) {
  const child = execa(findProgram(program), args, {
    ...options,
    env: { LC_ALL: "C" },
    extendEnv: false,
    stdin: "ignore",
    all: true,
    reject: false,
    // These servers take this to mean: drop the clients and exit.
    killSignal: "SIGINT",
  });
  await new Promise((resolve, reject) => {
    let log = "";
    child.all.on("data", (chunk) => {
      log = log.slice(-1000) + chunk;
      if (/ready to accept connections|process up/i.test(log)) resolve(undefined);
    });
    child.then((result) => reject(new Error(`${program} did not start: ${result.message}\n${log}`)));
  });
  return {
    pid: child.pid,
    async stop() {
      child.kill();
      await child;
    },
  };
}

// initdb takes about a second, so it runs once for a test run, and each server gets a copy.
async function initialisedCluster(parent) {
  const cluster = join(parent, "cluster");
  if (existsSync(cluster)) return cluster;
  const partial = await createPostgresFolder(parent);
  await writeFile(join(partial, "password"), PASSWORD, { mode: 0o644 });
  const args =
    "-D data -U shonin --pwfile=password -A scram-sha-256 -E UTF8 --no-locale --no-sync --wal-segsize=1";
  await execa(findProgram("initdb"), args.split(" "), { cwd: partial, ...postgresUser });
  await rename(partial, cluster).catch((error) => {
    if (!existsSync(cluster)) throw error;
  });
  return cluster;
}

async function createPostgresFolder(parent) {
  const folder = await mkdtemp(join(parent, "postgres-"));
  if (postgresUser) await chown(folder, postgresUser.uid, postgresUser.gid);
  return folder;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}
