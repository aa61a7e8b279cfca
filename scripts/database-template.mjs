import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cacheFolder, fingerprint, whenStale } from "./cache.mjs";

export const databaseTemplate = join(cacheFolder, "database-template.tgz");

/** Runs PGlite's initdb, which takes seconds and most of a gigabyte, so that no first start has to. */
export async function ensureDatabaseTemplate() {
  const key = fingerprint([
    "scripts/database-template.mjs",
    "node_modules/@electric-sql/pglite/package.json",
  ]);
  await whenStale(databaseTemplate, key, async () => {
    const { create } = await import("tar");
    const folder = await mkdtemp(join(tmpdir(), "shonin-template-"));
    try {
      await initialise(folder);
      await mkdir(cacheFolder, { recursive: true });
      const partial = `${databaseTemplate}.${process.pid}`;
      await create({ file: partial, cwd: folder, gzip: true, portable: true }, ["."]);
      await rename(partial, databaseTemplate);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  });
}

/** @param {string} folder */
async function initialise(folder) {
  const { PGlite } = await import("@electric-sql/pglite");
  // Small log segments, and no template databases, leave a quarter as much to unpack and sync.
  const pglite = await PGlite.create({ dataDir: folder, initDbStartParams: ["--wal-segsize=1"] });
  for (const name of ["template0", "template1"]) {
    await pglite.exec(`alter database ${name} is_template false`);
    await pglite.exec(`drop database ${name}`);
  }
  await pglite.close();
}
