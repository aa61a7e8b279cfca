import { existsSync } from "node:fs";
import { mkdir, open, readdir, readFile, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { databaseTemplate } from "../assets.ts";

const POSTGRES_MAJOR = "19";

/** Leaves a whole data folder at `folder`, or none, whenever the process dies. The caller holds the lock. */
export async function prepareDataFolder(folder: string): Promise<void> {
  if (!existsSync(folder)) await unpackTemplate(folder);
  const versionFile = join(folder, "PG_VERSION");
  // Without this file PGlite would initialise a new database over whatever is there.
  if (!existsSync(versionFile)) {
    throw new Error(
      `Expected a database in ${folder}, but it has no PG_VERSION. Restore it, or move it away.`,
    );
  }
  const major = (await readFile(versionFile, "utf8")).trim();
  if (major !== POSTGRES_MAJOR) {
    throw new Error(
      `The database in ${folder} is from Postgres ${major}, and this version of shonin embeds ` +
        `${POSTGRES_MAJOR}. Nothing was changed. Use the version of shonin that wrote it.`,
    );
  }
}

async function unpackTemplate(folder: string): Promise<void> {
  if (!existsSync(databaseTemplate)) {
    throw new Error(
      `${databaseTemplate} is missing. Install shonin again, or run "npm run build" in a checkout.`,
    );
  }
  const staging = `${folder}.partial`;
  await rm(staging, { recursive: true, force: true });
  await mkdir(staging, { mode: 0o700 });
  const { extract } = await import("tar");
  extract({ file: databaseTemplate, cwd: staging, sync: true, strict: true, preserveOwner: false });
  await syncTree(staging);
  await rename(staging, folder);
  await sync(dirname(folder));
}

async function syncTree(folder: string): Promise<void> {
  const paths = [folder, ...(await readdir(folder, { recursive: true })).map((path) => join(folder, path))];
  // In batches: together they share a journal commit, and all at once could use up the file descriptors.
  while (paths.length > 0) await Promise.all(paths.splice(0, 32).map(sync));
}

async function sync(path: string): Promise<void> {
  const file = await open(path, "r");
  await file.sync().finally(() => file.close());
}
