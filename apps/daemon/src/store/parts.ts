/** One row of 100 MiB would hold up every other query, and PGlite never gives memory back. */
const partBytes = 2 ** 20;

export function splitIntoParts(whole: Uint8Array): { part: number; bytes: Uint8Array }[] {
  return Array.from({ length: Math.ceil(whole.length / partBytes) }, (_, part) => ({
    part,
    bytes: whole.subarray(part * partBytes, (part + 1) * partBytes),
  }));
}

/** Null if there is no part 0. */
export async function joinParts(
  read: (part: number) => Promise<{ bytes: Uint8Array }[]>,
): Promise<Buffer | null> {
  const parts: Uint8Array[] = [];
  while (true) {
    const [row] = await read(parts.length);
    if (!row) return parts.length === 0 ? null : Buffer.concat(parts);
    parts.push(row.bytes);
  }
}
