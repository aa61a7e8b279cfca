import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pnpmStoreVariables } from "./pnpm-store.ts";

const locked = { "task/pnpm-lock.yaml": "" };
const usual = "home/.local/share/pnpm/store";

test.each([
  [locked, {}, usual],
  [{ "task/apps/web/pnpm-lock.yaml": "" }, {}, usual],
  [{ "task/package.json": '{"packageManager": "pnpm@10.0.0"}' }, {}, usual],
  [locked, { PNPM_HOME: "/opt/pnpm" }, "/opt/pnpm/store"],
  [locked, { npm_config_store_dir: "/store" }, undefined],
  [{ ...locked, "home/.npmrc": "store-dir = /store" }, {}, undefined],
  [{ ...locked, "home/.config/pnpm/rc": "store-dir=/store" }, {}, undefined],
  [{ "task/web/pnpm-workspace.yaml": "storeDir: /store" }, {}, undefined],
  [{ "task/package-lock.json": "" }, {}, undefined],
])("with %j and %j, pnpm is sent to %s", async (files, env, store) => {
  const root = await mkdtemp(join(tmpdir(), "shonin-store-"));
  onTestFinished(() => rm(root, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
  const variables = await pnpmStoreVariables(join(root, "task"), { HOME: join(root, "home"), ...env }, {});
  expect(variables.npm_config_store_dir?.replace(`${root}/`, "")).toBe(store);
});

test.each([
  [{ setup: "npm install --no-package-lock", test: "npm test" }, false],
  [{ setup: "pnpm install --no-lockfile", test: "npm test" }, true],
  [{ setup: false, test: "make test" }, true],
])("with pnpm installed, no lock file and %j, the store is named: %s", async (commands, isNamed) => {
  const root = await mkdtemp(join(tmpdir(), "shonin-store-"));
  onTestFinished(() => rm(root, { recursive: true }));
  await writeFile(join(root, "pnpm"), "#!/bin/sh\n", { mode: 0o755 });
  const variables = await pnpmStoreVariables(root, { HOME: root, PATH: root }, commands);
  expect("npm_config_store_dir" in variables).toBe(isNamed);
});
