import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execaNode } from "execa";
import { onTestFinished } from "vitest";

/** Starts a configuration, and says where its database is. */
export async function startLocation(configuration) {
  const services = await configuration.start();
  const folder = await mkdtemp(join(tmpdir(), "shonin-database-"));
  return {
    location: services.databaseUrl ? { url: services.databaseUrl } : { folder },
    redisUrl: services.redisUrl,
    async stop() {
      await services.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

export async function temporaryFolder() {
  const folder = await mkdtemp(join(tmpdir(), "shonin-database-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export async function rowsOf(database, text) {
  return (await database.queuePool.query(text)).rows;
}

/** Runs a script in a process of its own until it sends a message. `kill` is a kill -9. */
export async function startChild(script: URL, input) {
  const child = execaNode(fileURLToPath(script), {
    nodeOptions: ["--import", "tsx"],
    ipcInput: JSON.parse(JSON.stringify(input)),
    killSignal: "SIGKILL",
    reject: false,
    stderr: "inherit",
  });
  const kill = async () => {
    child.kill();
    await child;
  };
  onTestFinished(kill);
  await child.getOneMessage();
  return { pid: child.pid, kill, exited: child.then(({ exitCode }) => exitCode), send: child.sendMessage };
}
