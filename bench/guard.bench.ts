import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { assumed, shellFor } from "@shonin/core/guard/ancestry";
import { checkCommand } from "@shonin/core/guard/command-check";
import { type Figure, median } from "./support/figure.ts";

const ROUNDS = 60;
const root = fileURLToPath(new URL("..", import.meta.url));

export async function* measure(): AsyncIterable<Figure> {
  const cwd = mkdtempSync(join(tmpdir(), "shonin-bench-"));
  try {
    yield hook("the hook, allowing", cwd, "npm test 2>&1 | tail -20", 0);
    yield hook("the hook, denying", cwd, "ps aux | grep vite | awk '{print $2}' | xargs kill", 2);
    writeFileSync(join(cwd, "shonin.toml"), 'deny = [{ command = "stryker run", reason = "Too slow." }]\n');
    yield hook("the hook, with deny rules", cwd, "npm test 2>&1 | tail -20", 0);
  } finally {
    rmSync(cwd, { recursive: true });
  }
  yield decision();
}

function hook(label: string, cwd: string, command: string, status: number): Figure {
  const input = JSON.stringify({ tool_name: "Bash", tool_input: { command }, cwd });
  const run = (args: string[], expected: number): number =>
    timed(() => {
      // NODE_OPTIONS or NODE_EXTRA_CA_CERTS would slow both sides, and flatter the ratio.
      const result = spawnSync(process.execPath, args, { input, env: {} });
      if (result.status !== expected) throw new Error(`Expected exit ${expected}; got ${result.status}.`);
    });
  const rounds = Array.from({ length: ROUNDS }, () => ({
    bare: run(["-e", "0"], 0),
    guard: run([join(root, "dist/shonin.js"), "guard"], status),
  }));
  const bare = median(rounds.map((round) => round.bare));
  const guard = median(rounds.map((round) => round.guard));
  const detail = `${guard.toFixed(1)} ms against ${bare.toFixed(1)} ms`;
  return { label, value: guard / bare, unit: " times node -e 0", under: 1.5, detail };
}

function decision(): Figure {
  const times = readFileSync(join(root, "packages/core/src/guard/testing/guard.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => {
      const { command }: { command: string } = JSON.parse(line);
      const above = [assumed("agent", "claude"), assumed("supervisor", "node", "node supervisor.js")];
      const call = { command, cwd: "/project", ancestry: [shellFor(command), ...above], deny: [] };
      return median(Array.from({ length: ROUNDS }, () => timed(() => checkCommand(call))));
    });
  const detail = `median ${median(times).toFixed(3)} ms over ${times.length} commands`;
  return { label: "the slowest decision", value: Math.max(...times), unit: " ms", under: 1, detail };
}

function timed(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}
