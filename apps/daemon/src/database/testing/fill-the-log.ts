import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openDatabase } from "../database.ts";

// "fill" commits on a full disk until it is stopped, and prints each number that was acknowledged.
// "read" frees the disk, and prints the number that was kept.
const [disk = "", action] = process.argv.slice(2);
const filler = join(disk, "filler");
rmSync(filler, { force: true });
const { queuePool, close } = await openDatabase({ folder: join(disk, "database") });

if (action === "fill") {
  await queuePool.query("create table public.counter as select 0 as n");
  try {
    writeFileSync(filler, Buffer.alloc(128 * 1024 ** 2));
  } catch {
    for (let n = 1; n <= 100; n++) {
      // The message takes room in the write-ahead log alone.
      await queuePool.query(
        `update counter set n = ${n} where pg_logical_emit_message(true, '', repeat('a', 300000)) is not null`,
      );
      console.log(`acknowledged ${n}`);
    }
  }
} else {
  console.log(`kept ${(await queuePool.query<{ n: number }>("table counter")).rows[0]?.n}`);
}
await close();
