import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";

// A pattern in biome.json that matches nothing passes in silence, so each rule is broken here once.
const importing = (source) => `import { a } from "${source}";\nexport const b = a;\n`;
const restricted = "lint/style/noRestrictedImports";
const cases = [
  ["packages/core/src/a/node.ts", importing("node:fs"), "lint/correctness/noNodejsModules"],
  ["packages/core/src/a/host.ts", importing("@shonin/host/home"), restricted],
  ["packages/core/src/a/now.ts", "export const a = Date.now();", "plugin"],
  ["packages/core/src/a/date.ts", "export const a = new Date();", "plugin"],
  ["packages/core/src/a/random.ts", "export const a = Math.random();", "plugin"],
  ["packages/core/src/a/env.ts", "export const a = process.env;", "lint/style/noRestrictedGlobals"],
  ["packages/core/src/a/parse.ts", "export const a = new Date(0);", null],
  ["packages/core/src/a/ping.ts", importing("./pong.ts"), "lint/suspicious/noImportCycles"],
  ["packages/core/src/a/pong.ts", importing("./ping.ts"), "lint/suspicious/noImportCycles"],
  ["packages/client/src/host.ts", importing("@shonin/host/home"), restricted],
  ["packages/host/src/daemon.ts", importing("@shonin/daemon/daemon"), restricted],
  ["packages/host/src/sideways.ts", importing("../../client/src/client.ts"), restricted],
  ["packages/host/src/core.ts", importing("@shonin/core/task/states"), null],
  ["apps/daemon/src/client.ts", importing("@shonin/client/client"), restricted],
  ["apps/daemon/src/entry.ts", importing("./worker/worker.ts"), null],
  ["apps/daemon/src/http/routes/steps.ts", importing("../../jobs/plan.ts"), restricted],
  ["apps/daemon/src/jobs/http.ts", importing("../http/app.ts"), restricted],
  ["apps/cli/src/eager.ts", importing("@shonin/daemon/daemon"), "plugin"],
  ["apps/cli/src/lazy.ts", 'export const a = await import("@shonin/daemon/daemon");', null],
  ["apps/web/src/host.ts", importing("@shonin/host/home"), restricted],
  ["apps/web/src/node.ts", importing("node:fs"), "lint/correctness/noNodejsModules"],
];

const root = join(import.meta.dirname, "..");
let folder;
let diagnostics;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "shonin-imports-"));
  const manifests = new Set(cases.map(([path]) => path.replace(/src\/.*/, "package.json")));
  for (const path of ["biome.json", ".gitignore", "scripts/lint", ...manifests])
    await cp(join(root, path), join(folder, path), { recursive: true });
  for (const [path, text] of cases) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  const args = ["lint", "--reporter=json", "--max-diagnostics=none"];
  const { stdout } = await execa(join(root, "node_modules/.bin/biome"), args, { cwd: folder, reject: false });
  ({ diagnostics } = JSON.parse(stdout));
});

afterAll(() => rm(folder, { recursive: true }));

test.each(cases)("Biome's rules on imports judge %s", (path, _text, rule) => {
  const found = diagnostics.filter(
    ({ location, severity }) => location.path === path && severity === "error",
  );
  if (rule) expect(found.map(({ category }) => category)).toContain(rule);
  else expect(found).toEqual([]);
});
