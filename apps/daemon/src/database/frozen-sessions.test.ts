import { once } from "node:events";
import { connect, createServer } from "node:net";
import postgres from "postgres";
import { expect, onTestFinished, test } from "vitest";
import { needs } from "../../../../test/support/needs.ts";
import { startPostgres } from "../../../../test/support/services.ts";
import { endFrozenSessions } from "./frozen-sessions.ts";

test.skipIf(!needs("initdb", "postgres"))(
  "a client that freezes within a statement loses its locks",
  async () => {
    const service = await startPostgres();
    onTestFinished(service.stop);
    // The driver sends a statement's parameters after its text. This proxy holds them back.
    const proxy = createServer((client) => {
      const server = connect(Number(new URL(service.url).port), "127.0.0.1");
      server.on("error", () => {}).pipe(client);
      client.on("error", () => {});
      client.on("data", (chunk) =>
        chunk.includes("held back") ? proxy.emit("frozen") : server.write(chunk),
      );
    }).listen(0, "127.0.0.1");
    await once(proxy, "listening");
    const connection = { application_name: "shonin" };
    const frozen = postgres(service.url, { port: proxy.address().port, max: 1, connection });
    const other = postgres(service.url, { connection });
    onTestFinished(async () => {
      await Promise.all([frozen.end({ timeout: 0 }), other.end({ timeout: 0 })]);
      proxy.close();
    });

    await frozen`select pg_advisory_lock(1)`;
    const statement = frozen`select ${"held back"}::text`.catch((error) => error);
    await once(proxy, "frozen");
    onTestFinished(endFrozenSessions(other, 400).stop);

    expect(await other`select pg_advisory_lock(1)`).toHaveLength(1);
    expect(await statement).toBeInstanceOf(Error);

    // So does one that freezes between two statements of a transaction.
    const idle = postgres(service.url, { max: 1, connection });
    onTestFinished(() => idle.end({ timeout: 0 }));
    await idle`begin; select pg_advisory_xact_lock(2)`.simple();
    expect(await other`select pg_advisory_lock(2)`).toHaveLength(1);
  },
);
