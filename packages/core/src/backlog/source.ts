export type Line = {
  /** One character for each of the file's code units, so that any byte survives an edit. */
  raw: string;
  /** What a reader sees. */
  text: string;
  ending: string;
};

export type Source = { encoding: "utf-8" | "utf-16le" | "utf-16be"; lines: Line[]; tail: Uint8Array };

// It drops a BOM at the start of any line, which is where joined files have one.
const utf8 = new TextDecoder();

export function decodeSource(bytes: Uint8Array): Source {
  const encoding = encodingOf(bytes);
  const width = encoding === "utf-8" ? 1 : 2;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const units = Array.from({ length: Math.floor(bytes.length / width) }, (_, index) =>
    String.fromCharCode(
      width === 1 ? view.getUint8(index) : view.getUint16(index * 2, encoding === "utf-16le"),
    ),
  );
  const parts = units.join("").split(/(\r\n|\r|\n)/);
  const lines = parts.flatMap((raw, index) => {
    if (index % 2 === 1) return [];
    const text = width === 1 ? fromUtf8(raw) : raw.replace(/^\uFEFF/, "");
    return { raw, text: text.replace(/[\0\p{Cs}]/gu, "\uFFFD"), ending: parts[index + 1] ?? "" };
  });
  return { encoding, lines, tail: bytes.subarray(units.length * width) };
}

export function encodeSource({ encoding, lines, tail }: Source): Uint8Array {
  const units = lines.map(({ raw, ending }) => raw + ending).join("");
  const width = encoding === "utf-8" ? 1 : 2;
  const bytes = new Uint8Array(units.length * width + tail.length);
  const view = new DataView(bytes.buffer);
  for (let index = 0; index < units.length; index++) {
    if (width === 1) view.setUint8(index, units.charCodeAt(index));
    else view.setUint16(index * 2, units.charCodeAt(index), encoding === "utf-16le");
  }
  bytes.set(tail, units.length * width);
  return bytes;
}

function encodingOf([first, second]: Uint8Array): Source["encoding"] {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

function fromUtf8(raw: string): string {
  return /[\x80-\xff]/.test(raw) ? utf8.decode(Uint8Array.from(raw, (unit) => unit.charCodeAt(0))) : raw;
}
