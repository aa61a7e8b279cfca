const newline = 0x0a;

/** The commits that a repository must have before it can take this git bundle. */
export function prerequisitesOf(bundle: Uint8Array): string[] {
  return headerOf(bundle).flatMap((line) => /^-([0-9a-f]+)/.exec(line)?.[1] ?? []);
}

/** The lines that come before a git bundle's pack. */
export function headerOf(bundle: Uint8Array): string[] {
  const end = bundle.findIndex((byte, index) => byte === newline && bundle[index + 1] === newline);
  return new TextDecoder().decode(bundle.subarray(0, Math.max(end, 0))).split("\n");
}
