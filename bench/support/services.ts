import { chmod, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { needPrograms } from "./needs.ts";

export type Services = { databaseUrl: string; redisUrl: string; stop(): Promise<void> };

type Start = (options: { parent: string; fsync?: "on" }) => Promise<{ url: string; stop(): Promise<void> }>;

/** An empty Postgres, with fsync on, and an empty Redis. */
export async function startServices(): Promise<Services> {
  needPrograms("initdb", "postgres", "redis-server");
  // By URL, so that the type checker does not follow it into the tests, which have no annotations.
  const { startPostgres, startRedis }: { startPostgres: Start; startRedis: Start } = await import(
    new URL("../../test/support/services.ts", import.meta.url).href
  );
  const parent = await mkdtemp(join(tmpdir(), "shonin-bench-services-"));
  // Under root, Postgres runs as another user, who has to reach its own folder in here.
  await chmod(parent, 0o711);
  const [postgres, redis] = await Promise.all([
    startPostgres({ parent, fsync: "on" }),
    startRedis({ parent }),
  ]);
  return {
    databaseUrl: postgres.url,
    redisUrl: redis.url,
    async stop(): Promise<void> {
      await Promise.all([postgres.stop(), redis.stop()]);
      await rm(parent, { recursive: true, force: true });
    },
  };
}
