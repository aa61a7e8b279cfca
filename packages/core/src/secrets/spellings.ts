/** A secret as programs commonly print it. */
export function spellingsOf(secret: string): string[] {
  const json = inJson(secret);
  const inUrl = encodeURIComponent(secret.toWellFormed());
  const strictlyInUrl = inUrl.replace(/[!'()*]/g, (character) => `%${hex(character, 2).toUpperCase()}`);
  const xml = secret.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return [
    secret,
    json,
    inJson(json),
    json.replaceAll("/", "\\/"),
    json.replace(/[\u0080-\uffff]/g, (character) => `\\u${hex(character, 4)}`),
    inUrl,
    strictlyInUrl,
    strictlyInUrl.replaceAll("%20", "+"),
    strictlyInUrl.replaceAll("%2F", "/"),
    xml,
    ...["'", "&apos;", "&#39;"].map((quote) => xml.replaceAll('"', "&quot;").replaceAll("'", quote)),
    ...inBase64(secret).flatMap((text) => [text, text.replaceAll("+", "-").replaceAll("/", "_")]),
  ];
}

/** Inside a longer text, a secret can start at any of three offsets. Its edges mix with their neighbours. */
function inBase64(secret: string): string[] {
  const bytes = Array.from(new TextEncoder().encode(secret), (byte) => String.fromCharCode(byte)).join("");
  const inside = [0, 1, 2].map((offset) =>
    btoa(" ".repeat(offset) + bytes).slice(
      Math.ceil((offset * 4) / 3),
      Math.floor(((offset + bytes.length) * 4) / 3),
    ),
  );
  return [btoa(bytes), ...inside];
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function hex(character: string, digits: number): string {
  return character.charCodeAt(0).toString(16).padStart(digits, "0");
}
