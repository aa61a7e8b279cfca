import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../apps/daemon/src/database/database.ts";
import { standInBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { needs } from "./support/needs.ts";
import { submit, sum, sumProject } from "./support/scenario.ts";
import { startPgBouncer, startPostgres, startRedis } from "./support/services.ts";

/** The baseline is a job, so a verified task has been through the queue. */
async function verdictWith(env) {
  const install = await startInstall({ agent: standInBin, env });
  try {
    const files = { ...sumProject, ".stand-in.sh": `echo '${sum.fixed}' > sum.js` };
    const { baseline, verification } = await (await submit(install, [], { files })).run();
    return [baseline.status, verification.kind];
  } finally {
    await install.stop();
  }
}

describe.runIf(needs("initdb", "postgres", "pgbouncer", "redis-server", "openssl"))("behind", () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  async function pooled(mode) {
    const bouncer = await startPgBouncer(postgres, mode);
    onTestFinished(bouncer.stop);
    return bouncer.url;
  }

  test("PgBouncer in session mode, a task is verified", async () => {
    expect(await verdictWith({ SHONIN_DATABASE_URL: await pooled("session") })).toEqual([
      "failing",
      "server",
    ]);
  });

  test("PgBouncer in transaction mode, the start is refused by name", async () => {
    await expect(openDatabase({ url: await pooled("transaction") })).rejects.toThrow(
      /transaction mode.*pool_mode = session/,
    );
  });

  test("TLS that routes by the server's name, Redis works", async () => {
    const folder = mkdtempSync(join(tmpdir(), "shonin-tls-"));
    const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key -out cert -subj /CN=localhost";
    await execa("openssl", request.split(" "), { cwd: folder });
    const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(folder, name)));
    const redis = await startRedis();
    const url = new URL(redis.url);
    const front = createServer({ key, cert }, (client) => {
      if (client.servername !== "localhost") client.destroy();
      else pipeline(client, connect(Number(url.port), "127.0.0.1"), client, () => {});
    }).listen(0, "127.0.0.1");
    await once(front, "listening");
    onTestFinished(async () => {
      front.close();
      await redis.stop();
      rmSync(folder, { recursive: true });
    });

    const env = {
      SHONIN_DATABASE_URL: postgres.url,
      SHONIN_REDIS_URL: `rediss://:${url.password}@localhost:${front.address().port}`,
      NODE_EXTRA_CA_CERTS: join(folder, "cert"),
    };
    expect(await verdictWith(env)).toEqual(["failing", "server"]);
  });
});
