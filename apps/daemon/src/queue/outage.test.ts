import { inspect } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { needs } from "../../../../test/support/needs.ts";
import { PASSWORD, type Service, startPostgres, startRedis } from "../../../../test/support/services.ts";
import { openDatabase } from "../database/database.ts";
import { startChild } from "../database/testing/open.ts";
import { openQueues } from "./queue.ts";

const timing = { lockMs: 2000, stalledCheckMs: 200, pollMs: 200 };

describe.skipIf(!needs("initdb", "postgres", "redis-server"))("when the queue's server is down", () => {
  let postgres: Service;
  let redis: Service;
  let database: Awaited<ReturnType<typeof openDatabase>>;

  beforeAll(async () => {
    [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
    database = await openDatabase({ url: postgres.url });
  });
  afterAll(async () => {
    await database.close();
    await Promise.all([postgres.stop(), redis.stop()]);
  });

  describe.each(["Postgres", "Redis"])("%s", (name) => {
    const server = () => (name === "Redis" ? redis : postgres);
    const redisUrl = () => (name === "Redis" ? redis.url : undefined);

    test("add rejects, errors are reported, and work goes on once it is back", async () => {
      const [errors, seen] = [[], []];
      const queues = await openQueues(database, redisUrl(), {
        timing,
        onError: (error) => errors.push(error),
      });
      onTestFinished(queues.close);
      const work = (queue) =>
        queues.get(queue).work(async (data) => void seen.push(data), { concurrency: 1 });
      work("before");
      await queues.get("before").add("a", "first");
      await expect.poll(() => seen).toEqual(["first"]);

      await server().interrupt();
      work("during");
      await expect(queues.get("during").add("b", "during")).rejects.toThrow();
      if (name === "Redis") await expect.poll(() => errors).not.toEqual([]);
      await server().resume();

      for (const queue of ["before", "during"]) {
        await expect.poll(() => queues.get(queue).add("b", queue)).toBeUndefined();
        await expect.poll(() => seen).toContain(queue);
      }
    });

    test("a process with a running job still shuts down, and nothing keeps it alive", async () => {
      const script = new URL("testing/hold-a-job.ts", import.meta.url);
      const child = await startChild(script, { location: { url: postgres.url }, redisUrl: redisUrl() });
      await server().interrupt();
      onTestFinished(server().resume);
      await child.send("shut down");
      expect(await child.exited).toBe(0);
    });
  });

  test("add gives up on a Redis that is connected but silent", async () => {
    const queues = await openQueues(database, redis.url);
    onTestFinished(queues.close);
    process.kill(redis.pid(), "SIGSTOP");
    onTestFinished(() => void process.kill(redis.pid(), "SIGCONT"));
    await expect(queues.get("silent").add("a", "a")).rejects.toThrow("did not take job a");
  });

  test("a Redis connection error names its cause, and never the password", async () => {
    async function refusalOf(url) {
      const error = await openQueues(database, url).then(expect.unreachable, (error) => error);
      expect(inspect(error, { depth: null })).not.toContain(PASSWORD);
      return error.message;
    }
    expect(await refusalOf(redis.url.replace(PASSWORD, `${PASSWORD}-2`))).toMatch("WRONGPASS");
    await redis.interrupt();
    expect(await refusalOf(redis.url)).toMatch(/Redis at 127.0.0.1:\d+: .*ECONNREFUSED.*SHONIN_REDIS_URL/);
  });
});
