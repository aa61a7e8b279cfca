import { chmod, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ensureDatabaseTemplate } from "../../scripts/database-template.mjs";

export default async function setup(project) {
  await ensureDatabaseTemplate();
  const servicesFolder = await mkdtemp(join(tmpdir(), "shonin-services-"));
  // Under root, Postgres runs as another user, who has to reach its own folder in here.
  await chmod(servicesFolder, 0o711);
  project.provide("servicesFolder", servicesFolder);
  return () => rm(servicesFolder, { recursive: true, force: true });
}
