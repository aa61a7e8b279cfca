import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { defectSchema } from "./defect.ts";

const recordSchema = z.array(
  z.object({ path: z.string(), viewport: z.string(), defects: z.array(defectSchema) }),
);
const recordFile = "shots.json";

/** All that a run saw, old defects included, for a later run to compare itself with. */
export type ShotRecord = z.infer<typeof recordSchema>;

export async function readRecord(folder: string): Promise<ShotRecord | null> {
  try {
    return recordSchema.parse(JSON.parse(await readFile(join(folder, recordFile), "utf8")));
  } catch {
    return null;
  }
}

export function writeRecord(folder: string, record: ShotRecord): Promise<void> {
  return writeFile(join(folder, recordFile), JSON.stringify(record));
}

/** How the names of a page's pictures begin. The hash keeps `/a/b` apart from `/a-b`. */
export function stemFor(path: string, viewport: string): string {
  const words =
    path
      .match(/[a-z0-9]+/gi)
      ?.join("-")
      .slice(0, 60) ?? "index";
  const hash = path === "/" ? "" : `-${createHash("sha256").update(path).digest("hex").slice(0, 6)}`;
  return `${words}${hash}-${viewport}`;
}

/** With its query, and with the fragment that some routers keep the page in. */
export function pathOf(url: URL): string {
  return url.pathname + url.search + url.hash;
}
