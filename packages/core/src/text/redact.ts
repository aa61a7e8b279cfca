export type Redactor = {
  redact(text: string): string;
  /** For text that comes in pieces. It holds back only an end that could be the start of a secret. */
  stream(): { write(piece: string): string; end(): string };
};

const mask = "[redacted]";
/** Masking every "1" or "true" would hide the output, and no secret. */
const shortestSecret = 6;

export function createRedactor(values: readonly string[]): Redactor {
  const spellings = values.flatMap((value) => [
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(value.toWellFormed()),
  ]);
  const secrets = [...new Set(spellings)]
    .filter(({ length }) => length >= shortestSecret)
    .sort((a, b) => b.length - a.length);
  const redact = (text: string): string =>
    secrets.reduce((masked, secret) => masked.replaceAll(secret, mask), text);

  function unfinishedFrom(text: string): number {
    for (let start = Math.max(0, text.length - (secrets[0]?.length ?? 0) + 1); start < text.length; start++) {
      const end = text.slice(start);
      if (secrets.some((secret) => secret.startsWith(end))) return start;
    }
    return text.length;
  }

  return {
    redact,
    stream() {
      let held = "";
      return {
        write(piece) {
          const text = redact(held + piece);
          const split = unfinishedFrom(text);
          held = text.slice(split);
          return text.slice(0, split);
        },
        end: () => held,
      };
    },
  };
}
