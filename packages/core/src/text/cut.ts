const encoder = new TextEncoder();

export function byteLength(text: string): number {
  return encoder.encode(text).length;
}

/** Fits text into `maxBytes` of UTF-8 by taking out its middle, never inside a character, and says so. */
export function cutMiddle(text: string, maxBytes: number): string {
  if (text.length * 3 <= maxBytes) return text;
  const bytes = encoder.encode(text);
  if (bytes.length <= maxBytes) return text;

  const half = Math.max(0, Math.floor((maxBytes - byteLength(cutMarker(bytes.length))) / 2));
  const headEnd = characterStart(bytes, half, -1);
  const tailStart = characterStart(bytes, bytes.length - half, 1);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const [head, tail] = [bytes.subarray(0, headEnd), bytes.subarray(tailStart)];
  return decoder.decode(head) + cutMarker(tailStart - headEnd) + decoder.decode(tail);
}

export function cutMarker(bytes: number): string {
  return `\n[… ${bytes} bytes cut …]\n`;
}

function characterStart(bytes: Uint8Array, from: number, direction: 1 | -1): number {
  let index = from;
  while (((bytes[index] ?? 0) & 0xc0) === 0x80) index += direction;
  return index;
}
