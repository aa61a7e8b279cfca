// Opens a PGlite data folder with nothing of shonin around it, and prints a line once it has answered a query.
import { PGlite } from "@electric-sql/pglite";

const pglite = await PGlite.create(process.argv[2]);
await pglite.query("select 1");
console.log("open");
await pglite.close();
