import { git } from "./run.ts";

/** By id, in two calls of git. One that is missing or over `maxBytes` is left out, as is all past `totalBytes`. */
export async function readBlobs(
  gitDir: string,
  oids: string[],
  { maxBytes, totalBytes = Number.POSITIVE_INFINITY }: { maxBytes: number; totalBytes?: number },
): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (oids.length === 0) return blobs;
  const listed = await git({ gitDir }, ["cat-file", "--batch-check"], `${[...new Set(oids)].join("\n")}\n`);
  const wanted: { oid: string; size: number }[] = [];
  let room = totalBytes;
  for (const [, oid = "", digits] of listed.toString().matchAll(/^(\w+) blob (\d+)$/gm)) {
    const size = Number(digits);
    if (size > Math.min(maxBytes, room)) continue;
    wanted.push({ oid, size });
    room -= size;
  }
  const output = await git({ gitDir }, ["cat-file", "--batch"], wanted.map(({ oid }) => `${oid}\n`).join(""));
  let offset = 0;
  for (const { oid, size } of wanted) {
    const start = output.indexOf("\n", offset) + 1;
    blobs.set(oid, output.subarray(start, start + size));
    offset = start + size + 1;
  }
  return blobs;
}
