import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { claudeBin } from "./support/agents.ts";
import { needs } from "./support/needs.ts";
import { openTerminal } from "./support/terminal.ts";

const cli = fileURLToPath(new URL("../dist/shonin.js", import.meta.url));

/** The user's home and temporary folder are one empty folder, so that anything left behind shows. */
function makeUser() {
  const folder = mkdtempSync(join(tmpdir(), "shonin-user-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const env = { PATH: process.env.PATH, HOME: folder, TMPDIR: folder, SHONIN_CLAUDE_BIN: claudeBin };
  const demo = (args, more = {}) =>
    execa(process.execPath, [cli, "demo", ...args], {
      env: { ...env, ...more },
      extendEnv: false,
      reject: false,
      all: true,
    });
  return { folder, env, demo, leftovers: () => [...readdirSync(folder), ...processesIn(folder)] };
}

function processesIn(folder) {
  if (process.platform !== "linux") return [];
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").includes(`${folder}/shonin-demo-`);
    } catch {
      return false;
    }
  });
}

test("the server catches a false claim, the fix is verified, and nothing is left", async () => {
  const { demo, leftovers } = makeUser();
  const { exitCode, all, stdout } = await demo(["--yes"], { SHONIN_DATABASE_URL: "not for the demo" });
  expect(all).toMatch(
    /scripted model.*Plan, revision 1.*own words.*all tests pass.*failed with exit code 1/s,
  );
  expect(all).toMatch(/already fail on the base commit \(2 of 3 failed\).*✗ sorts by value/s);
  expect(stdout).toMatch(/✓ Verified by the server.*\+ {2}return \(sorted\[middle - 1\]/s);
  expect(exitCode).toBe(0);
  expect(leftovers()).toEqual([]);
});

test("it says what is missing", async () => {
  const { demo, folder } = makeUser();
  expect(await demo([])).toMatchObject({ exitCode: 2, all: expect.stringContaining("Add --yes") });
  const { exitCode, all } = await demo(["--yes"], { PATH: folder, SHONIN_CLAUDE_BIN: "" });
  expect([exitCode, all]).toEqual([1, expect.stringContaining("npm install -g @anthropic-ai/claude-code")]);
});

test.skipIf(!needs("tmux"))("a plan can be sent back, and Ctrl-C leaves nothing behind", async () => {
  const { folder, env, leftovers } = makeUser();
  const terminal = openTerminal([process.execPath, cli, "demo"], { cwd: folder, env });
  await terminal.shows("Approve this plan?");
  terminal.type("s");
  await terminal.shows("What should change?");
  terminal.type("add a test");
  await terminal.shows(/revision 2.*add a test.*Approve this plan\?/s);
  terminal.type("a");
  await terminal.shows("Implementing");
  terminal.interrupt();
  await terminal.shows("[exit 130]");
  expect(leftovers()).toEqual([]);
});
