import { formatSize } from "@shonin/core/project/units";

export const MAX_LINE_BYTES = 32 * 1024 * 1024;

export type LineSplitter = {
  /** The lines that this chunk completes. */
  push(chunk: Buffer): string[];
  /** The last line, if it had no newline. */
  end(): string[];
};

/** Short enough that the marker after it survives the limit on one stored event. */
const KEPT_OF_A_CUT_LINE = 16 * 1024;

/** Splits bytes, so that a character that spans two chunks stays whole. Invalid UTF-8 becomes U+FFFD. */
export function createLineSplitter(maxBytes: number): LineSplitter {
  let pieces: Buffer[] = [];
  let length = 0;

  function add(piece: Buffer): void {
    const wasCut = length > maxBytes;
    length += piece.length;
    if (wasCut) return;
    pieces.push(piece);
    if (length > maxBytes) pieces = [Buffer.concat(pieces, Math.min(maxBytes, KEPT_OF_A_CUT_LINE))];
  }

  function take(): string {
    const marker =
      length > maxBytes
        ? ` [cut: a line of ${formatSize(length)}, over the limit of ${formatSize(maxBytes)}]`
        : "";
    const line = Buffer.concat(pieces).toString() + marker;
    pieces = [];
    length = 0;
    return line;
  }

  return {
    push(chunk: Buffer): string[] {
      const lines: string[] = [];
      let start = 0;
      for (let end = chunk.indexOf("\n"); end !== -1; end = chunk.indexOf("\n", start)) {
        add(chunk.subarray(start, end));
        lines.push(take());
        start = end + 1;
      }
      add(chunk.subarray(start));
      return lines;
    },
    end: () => (length > 0 ? [take()] : []),
  };
}
