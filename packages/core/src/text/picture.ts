import type { AttachedFile } from "../api/collaboration.ts";

const signatures: [AttachedFile["type"], RegExp][] = [
  ["image/png", /^\x89PNG/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
];

/** The four kinds of picture that models take. Any other file is only bytes, whatever its name. */
export function mediaTypeOf(bytes: Uint8Array): AttachedFile["type"] {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  return signatures.find(([, signature]) => signature.test(start))?.[0] ?? "application/octet-stream";
}
