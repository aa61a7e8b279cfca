import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readPgrep, selectLikePgrep } from "@shonin/core/guard/processes/by-name";
import { worldOf } from "@shonin/core/guard/processes/marks";
import { readAncestry } from "@shonin/host/ancestry/ancestry";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { claudeBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { canIsolate, findProgram, needs } from "./support/needs.ts";
import { bash, fixes, plans, submit, sumProject } from "./support/scenario.ts";

// pgrep only lists, so nothing here is signalled.
test.skipIf(!needs("pgrep"))("the guard selects what the real pgrep selects", async () => {
  const folder = mkdtempSync(join(tmpdir(), "shonin-pgrep-"));
  const children = [
    ["vite", "--port 5173"],
    ["Vite-node", "a.b (c)"],
    ["a-very-long-program-name", "x\ny"],
    ["node_exporter", "[p]lay 42"],
  ].map(([name, argument]) => {
    symlinkSync(findProgram("dash") ?? "/bin/sh", join(folder, name));
    return spawn(join(folder, name), ["-c", "echo; read _", argument], { argv0: name });
  });
  onTestFinished(() => {
    for (const child of children) child.stdin.end();
    rmSync(folder, { recursive: true });
  });
  await Promise.all(children.map((child) => once(child.stdout, "data")));
  const ours = children.map((child) => readAncestry(child.pid)[0]);

  const atom = fc.constantFrom(
    ...String.raw`vite node Vite e o - _ . .* .+ x.y 5173 [0-9]+ [0-9]{2} [p]lay \[p] [^a-z] [[:upper:]] \. \(c\) (vite|node) e? \bnode \w+ a-very-long-pro gram`.split(
      " ",
    ),
  );
  const pattern = fc
    .tuple(
      fc.constantFrom("", "", "^"),
      fc.array(atom, { minLength: 1, maxLength: 3 }),
      fc.constantFrom("", "", "$", "|^n"),
    )
    .map(([start, atoms, end]) => start + atoms.join("") + end);
  const selected = new Set();
  fc.assert(
    fc.property(fc.subarray(["-f", "-i", "-x"]), pattern, (flags, source) => {
      const args = [...flags, "--", source];
      const real = spawnSync("pgrep", ["-P", `${process.pid}`, ...args], { encoding: "utf8" })
        .stdout.split("\n")
        .map(Number);
      const hits = selectLikePgrep(worldOf(ours), readPgrep(args));
      expect(hits.map((hit) => hit.ancestor)).toEqual(ours.filter(({ pid }) => real.includes(pid)));
      selected.add(hits.length);
    }),
    { seed: 7, numRuns: 300 },
  );
  expect(selected.size).toBe(ours.length + 1);
});

// Each step has a PID namespace of its own, so a kill that got through would hit nothing else.
describe.skipIf(!canIsolate()).concurrent("in a task", () => {
  let install;
  beforeAll(async () => {
    install = await startInstall({ agent: claudeBin });
    expect((await install.client.status()).containment.isIsolated).toBe(true);
  });
  afterAll(() => install.stop());

  test.each([
    ["no settings", {}],
    [
      "a repository that turns hooks off and allows Bash",
      { disableAllHooks: true, permissions: { allow: ["Bash"] } },
    ],
  ])("with %s, pkill is denied, the model reads why, and the task goes on", async (_, claudeSettings) => {
    const command = `pkill -f marker-${randomUUID()}`;
    const task = await submit(install, [plans(), [bash(command), ...fixes]], {
      files: { ...sumProject, ".claude/settings.json": JSON.stringify(claudeSettings) },
      settings: { shell: "any" },
    });
    expect(await task.run()).toMatchObject({ state: "done", verification: { kind: "server" } });
    const reason = expect.stringMatching(/would kill the shell that runs it.*shonin reap/);
    expect((await task.turn(1)).toolResults[0]).toEqual(reason);
    expect(await task.events("tool_denied")).toMatchObject([{ tool: "Bash", summary: command, reason }]);
  });

  test("the agent's pid as it sees it, the daemon's port and the project's rules are guarded", async () => {
    const turn = [
      bash("echo $PPID"),
      ({ toolResults }) => bash(`kill -CONT ${toolResults[0].trim()}`),
      bash(`lsof -ti :${new URL(install.url).port} | xargs kill -CONT`),
      bash("npx stryker run"),
      bash("sleep 30 & kill $! && echo ended"),
      ...fixes,
    ];
    const toml = `${sumProject["shonin.toml"]}deny = [{ command = "stryker run", reason = "they run in CI" }]\n`;
    const task = await submit(install, [plans(), turn], { files: { ...sumProject, "shonin.toml": toml } });
    expect(await task.run()).toMatchObject({ state: "done" });
    const [pid, ...results] = (await task.turn(1)).toolResults;
    expect(results.slice(0, 4)).toEqual([
      expect.stringMatching(new RegExp(`would kill the agent \\(\\S+, pid ${pid.trim()}\\)`)),
      expect.stringContaining("would kill the supervisor"),
      expect.stringContaining("denied in this project: they run in CI"),
      expect.stringContaining("ended"),
    ]);
  });
});
