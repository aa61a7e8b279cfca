/** Its message names the cause and the fix, and is fit to show to a person. */
export class GitError extends Error {
  override name = "GitError";
}

export type FileSize = { path: string; bytes: number };

export class SnapshotTooLargeError extends GitError {
  override name = "SnapshotTooLargeError";
  readonly largest: FileSize[];

  constructor(limitBytes: number, largest: FileSize[]) {
    const files = largest.map(({ path, bytes }) => `${path} (${formatSize(bytes)})`).join(", ");
    super(
      `The task's changes are over the limit of ${formatSize(limitBytes)}. The largest files are ${files}. ` +
        "Have the agent delete them or list them in .gitignore.",
    );
    this.largest = largest;
  }
}

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const [unit, size] = bytes < 2 ** 20 ? ["KiB", bytes / 1024] : ["MiB", bytes / 2 ** 20];
  return `${Number(size.toFixed(1))} ${unit}`;
}
