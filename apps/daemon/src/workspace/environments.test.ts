import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mayInstallOutside, onlyDownloads } from "@shonin/core/project/dependencies";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { canIsolate } from "../../../../test/support/needs.ts";
import { startHost } from "../../../../test/support/sandbox.ts";
import { testCommit } from "../checks/tests.ts";
import { prepareEnvironments } from "./check-folder.ts";
import { collectEnvironments, pathsIn } from "./environments.ts";
import { copyInto, flattenOverlays, readOverlays } from "./private-copy.ts";
import { runShell } from "./shell.ts";

/** Large enough to be mounted. It names its own folder in a script and a link, as package managers do. */
const install = `mkdir -p node_modules/dep .cache && head -c 5000000 /dev/zero >node_modules/dep/big
echo original >node_modules/dep/index && echo made >.cache/note
printf '#!/bin/sh\\ncat "%s/answer"\\n' "$PWD" >node_modules/tool && chmod +x node_modules/tool
ln -s "$PWD/answer" node_modules/link`;
const files = { "package-lock.json": "1", answer: "base\n", "src/a": "a", "install.sh": install };

describe.each([
  { copy: "a plain copy", isolation: "off", isAvailable: true },
  { copy: "an overlay", isolation: "on", isAvailable: canIsolate() },
])("with $copy", ({ isolation, isAvailable }) => {
  const it = test.skipIf(!isAvailable);
  let machine;
  beforeAll(async () => {
    machine = await startHost({ isolation });
  });
  afterAll(() => machine.stop());

  const open = (setup = "sh install.sh", more = {}) => machine.project({ ...files, ...more }, { setup });
  const printed = async ({ sandbox }, commit, command, options) =>
    (await testCommit(sandbox, commit, { command, ...options })).last.output;

  it("setup runs once for one lock file, and no run sees what another wrote", async () => {
    const project = await open();
    const look = "cat node_modules/dep/index .cache/note; ls node_modules/dep; cat stray 2>/dev/null";
    const vandal = `${look}; echo bad | tee node_modules/dep/index node_modules/dep/new .cache/note >stray`;
    const [first, second] = [await project.change({ answer: "1" }), await project.change({ "src/b": "b" })];
    const outputs = await Promise.all(
      [project.base, first].map((commit) => printed(project, commit, vandal)),
    );
    outputs.push(await printed(project, second, look));
    expect(outputs).toEqual(Array(3).fill("original\nmade\nbig\nindex\n"));
    expect(project.runsOf("setup")).toBe(1);

    await printed(project, await project.change({ "package-lock.json": "2" }), "true");
    await printed(project, first, "true", { isFresh: true });
    await printed(project, first, "true");
    expect(project.runsOf("setup")).toBe(3);
  });

  it("a copy in another folder points at that folder, keeps its changes, and can be made plain", async () => {
    const { sandbox, base } = await open();
    const folder = join(machine.host.places.tasks, "t", "agent");
    mkdirSync(folder, { recursive: true });
    const { environments } = await prepareEnvironments(sandbox, "sh install.sh", base);
    await copyInto(sandbox, environments[0], folder);
    const run = async (command) => (await runShell(sandbox, { phase: "test", command, folder })).output;
    await run("echo mine >answer; rm node_modules/dep/index; echo added >node_modules/added");
    expect(await run("node_modules/tool; cat node_modules/link node_modules/added")).toBe(
      "mine\nmine\nadded\n",
    );
    expect(await readOverlays(folder)).toHaveLength(isolation === "on" ? 1 : 0);

    const kept = await pathsIn(join(environments[0].path, ".."));
    const old = new Date(0);
    const stale = await open();
    const [unused] = (await prepareEnvironments(stale.sandbox, "sh install.sh", stale.base)).environments;
    for (const { path } of [environments[0], unused]) {
      const manifest = join(path, "environment.json");
      writeOld(manifest);
      utimesSync(manifest, old, old);
    }
    await collectEnvironments(machine.host.places);
    expect([unused.path, ...kept].map(existsSync)).toEqual([false, isolation === "on"]);

    await flattenOverlays(folder);
    expect(readdirSync(join(folder, "node_modules/dep"))).toEqual(["big"]);
    expect(readFileSync(join(folder, "node_modules/added"), "utf8")).toBe("added\n");
  });

  it("a setup that builds from source runs again when that source changes, and only then", async () => {
    const project = await open("mkdir node_modules && cat src/* >node_modules/built");
    const builds = [];
    for (const change of [{}, { answer: "other" }, { "src/a": "A" }, { "src/b": "b" }])
      builds.push([
        await printed(project, await project.change(change), "cat node_modules/built"),
        project.runsOf("setup"),
      ]);
    expect(builds).toEqual([
      ["a", 1],
      ["a", 1],
      ["A", 2],
      ["ab", 3],
    ]);
  });

  it("a binary that names its folder serves only there, and a commit's own file is never covered", async () => {
    const setup = `mkdir out && printf '\\0%s' "$PWD" >out/program`;
    const project = await open(`rm -rf out; ${setup}`);
    const { environments } = await prepareEnvironments(
      project.sandbox,
      project.sandbox.settings.setup,
      project.base,
    );
    expect(environments).toMatchObject([{ reach: "same_folder" }]);
    expect(
      await printed(project, project.base, `[ "$(tr -d '\\0' <out/program)" = "$PWD" ] && echo here`),
    ).toBe("here\n");
    expect(project.runsOf("setup")).toBe(1);
    expect(
      await printed(project, await project.change({ "out/program": "tracked" }), "cat out/program"),
    ).toBe("tracked");
  });

  it("later runs start from the build cache of the base, and never from a commit's", async () => {
    const project = await open(false);
    const build = (name) => `mkdir -p target; touch target/.rustc_info.json target/${name}; ls target`;
    const commit = await project.change({ answer: "1" });
    const seen = [];
    for (const [each, name] of [
      [commit, "early"],
      [project.base, "base"],
      [commit, "own"],
      [commit, "late"],
    ])
      seen.push(await printed(project, each, build(name)));
    expect(seen).toEqual(["early\n", "base\n", "base\nown\n", "base\nlate\n"]);
  });
});

test.each([
  ["poetry install", ["pyproject.toml"], [], true],
  ["make setup", ["pyproject.toml"], ["a.egg-info"], true],
  ["python3 -m venv .venv && .venv/bin/pip install -e .", ["setup.py"], [".venv"], false],
  ["npm ci", ["pyproject.toml", "package.json"], ["node_modules"], false],
  ["go mod download", ["go.mod"], [], false],
])("whether %s may have installed outside the folder", (setup, tracked, made, expected) => {
  expect(mayInstallOutside(setup, tracked, made)).toBe(expected);
});

test.each([
  ["pnpm install --frozen-lockfile", { scripts: { prepare: "husky" } }, true],
  ["npm ci", { scripts: { postinstall: "tsc" } }, false],
  ["npm ci", { dependencies: { a: "file:a" } }, false],
  ["npm ci && npm run build", {}, false],
])("whether %s with %j only downloads", (setup, manifest, expected) => {
  expect(onlyDownloads(setup, [JSON.stringify(manifest)])).toBe(expected);
});

function writeOld(manifest) {
  writeFileSync(manifest, JSON.stringify({ ...JSON.parse(readFileSync(manifest, "utf8")), madeMs: 0 }));
}
