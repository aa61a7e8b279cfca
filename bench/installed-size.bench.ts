import { execFileSync } from "node:child_process";
import { root } from "./support/daemon.ts";
import type { Figure } from "./support/figure.ts";

type Packed = { size: number; unpackedSize: number; entryCount: number };

/** The package has no dependencies, so what npm packs is all that it installs. */
export async function* measure(): AsyncIterable<Figure> {
  const report = execFileSync("npm", ["pack", "--dry-run", "--json", "--ignore-scripts"], {
    cwd: root,
    encoding: "utf8",
  });
  const [{ size, unpackedSize, entryCount }]: [Packed] = JSON.parse(report);
  const detail = `${entryCount} files; the tarball is ${(size / 1e6).toFixed(1)} MB`;
  yield { label: "the installed package", value: unpackedSize / 1e6, unit: " MB", under: 50, detail };
}
