import { sql } from "drizzle-orm";
import { getOneMessage, sendMessage } from "execa";
import { openDatabase } from "../database.ts";

const { db } = await openDatabase(await getOneMessage());
await db.execute(sql`create table public.kept as select 'acknowledged' as note`);
await db.transaction(async (tx) => {
  await tx.execute(sql`insert into public.kept values ('uncommitted')`);
  await sendMessage("ready");
  await getOneMessage();
});
