import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { standInBin } from "./support/agents.ts";
import { shoninBin, startInstall } from "./support/daemon.ts";
import { page } from "./support/manual.ts";
import { needs } from "./support/needs.ts";
import { repoIn, sum, sumProject } from "./support/scenario.ts";
import { openTerminal } from "./support/terminal.ts";

const files = { ...sumProject, ".stand-in.sh": `cat > sum.js <<'END'\n${sum.fixed}END\n` };

let install;
let env;
beforeAll(async () => {
  install = await startInstall({ agent: standInBin });
  const bin = join(install.folder, "bin");
  mkdirSync(bin);
  writeFileSync(join(bin, "shonin"), `#!/bin/sh\nexec node '${shoninBin}' "$@"\n`, { mode: 0o755 });
  env = { ...install.env, PATH: `${bin}:${install.env.PATH}` };
});
afterAll(() => install?.stop());

async function runIn(repo, script) {
  const options = { cwd: repo.path, env, extendEnv: false, input: "", all: true };
  return (await execa("bash", ["-euo", "pipefail", "-c", script], options)).all;
}

test("the API's page has every route, and no other", async () => {
  const { paths } = await (await fetch(`${install.url}/openapi.json`)).json();
  const served = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ":$1")}`),
  );
  // In a row's first cell, a path with no method has that of the one before.
  const listed = page("docs/api.md")
    .text.match(/^\| `[A-Z]+ \/[^|]+/gm)
    .flatMap((cell) => {
      let method;
      return [...cell.matchAll(/`(?:([A-Z]+) )?(\S+)`/g)].map(([, named, path]) => {
        method = named ?? method;
        return `${method} ${path}`;
      });
    });
  expect(listed.sort()).toEqual(served.sort());
});

test.skipIf(!needs("curl", "jq"))("the curl walk-through ends in the server's verdict", async () => {
  const output = await runIn(repoIn(install, files), page("docs/api.md").blocks[0].code);
  expect(JSON.parse(output.slice(output.lastIndexOf("\n{\n")))).toMatchObject({ kind: "server" });
});

// Its first block installs and runs the demo, as .ci/check-installs does. Its last stops the daemon.
test.skipIf(!needs("tmux"))("getting started takes a task to its merge", async () => {
  const [, check, run, read, land, stop, ...others] = page("docs/getting-started.md").blocks.map(
    ({ code }) => code,
  );
  expect(others).toEqual([]);
  const repo = repoIn(install, files);
  expect(await runIn(repo, check)).toContain("node check.js");

  const terminal = openTerminal(["bash", "-c", run], { cwd: repo.path, env });
  await terminal.shows("Go on?");
  terminal.type("");
  await terminal.shows("Approve this plan?");
  terminal.type("a");
  await terminal.shows(/Verified by the server.*\[exit 0\]/s);

  const [{ id }] = (await install.client.listTasks({ limit: 1 })).items;
  const output = await runIn(repo, read.replaceAll("3f9a", id));
  for (const part of ["Plan, revision 1", `+${sum.fixed}`, "sum gave 5", `${install.url}/`])
    expect(output).toContain(part);

  await runIn(repo, land.replaceAll("3f9a", id));
  expect(readFileSync(join(repo.path, "sum.js"), "utf8")).toBe(sum.fixed);

  const { url } = install;
  await runIn(repo, stop);
  await expect(fetch(`${url}/healthz`)).rejects.toThrow();
});
