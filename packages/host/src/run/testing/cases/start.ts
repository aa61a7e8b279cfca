import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { MB, sh } from "../children.ts";
import { assertHas } from "../trial.ts";

export const startCases = [
  {
    name: "passes on input, both streams and the exit code",
    async run({ attempt }) {
      const result = await attempt(sh("cat; echo err >&2; exit 3"), { stdin: "in" });
      assertHas(result, { ending: "exited", exitCode: 3, stdout: "in", stderr: "err\n" });
    },
  },
  {
    name: "passes on input that answers the command's output",
    async run({ attempt }) {
      const stdin = new PassThrough();
      const onOutput = () => void stdin.end("7\n");
      const result = await attempt(sh('echo ask; read -r code; cat; exit "$code"'), { stdin, onOutput });
      assertHas(result, { ending: "exited", exitCode: 7 });
    },
  },
  {
    name: "gives the command its environment and the marker, and nothing else",
    async run({ attempt }) {
      const awkward = { "a.b": "$HOME 'x'", PWD: "/elsewhere", IFS: "x", XDG_RUNTIME_DIR: "/own" };
      for (const env of [{ A: "1" }, awkward]) {
        const { stdout } = await attempt(["/usr/bin/env"], { env: { ...env, SHONIN_RUN: "forged" } });
        const seen = stdout
          .replace(/SHONIN_RUN=[0-9a-f-]{36}/, "marker")
          .trim()
          .split("\n");
        assert.deepEqual(
          seen.sort(),
          [...Object.entries(env).map((pair) => pair.join("=")), "marker"].sort(),
        );
      }
    },
  },
  {
    name: "leaves arguments and the program's name as they are",
    async run({ attempt, folder }) {
      writeFileSync(join(folder, "a=b"), '#!/bin/sh\nprintf "[%s]" "$@"', { mode: 0o755 });
      assertHas(await attempt(["./a=b", "$PATH", "$$", "%u", "", "-x"]), { stdout: "[$PATH][$$][%u][][-x]" });
    },
  },
  ...[
    ["exit 137", 137],
    ["exit 127", 127],
    ["kill -TERM $$", 143],
    ["kill -KILL $$", 137],
    ["cat", 0],
  ].map(([script, exitCode]) => ({
    name: `\`${script}\` is a plain exit with ${exitCode}`,
    run: async ({ attempt }) =>
      assertHas(await attempt(sh(script)), { ending: "exited", exitCode, stderr: "" }),
  })),
  ...[
    ["a missing program", ["no-such-program"], {}, /"no-such-program" was not found/],
    ["a missing interpreter", ["./script"], {}, /not found/],
    ["a missing folder", ["true"], { cwd: "/no/such/folder" }, /\/no\/such\/folder/],
    ["a file for a folder", ["true"], { cwd: process.execPath }, /no such folder/],
    ["a file that is no program", ["/etc/passwd"], {}, /executable/],
    ["a NUL in an argument", ["echo", "\0"], {}, /null bytes/],
    ["an argument too long", ["echo", "x".repeat(2 * MB)], {}, /too long/],
  ].map(([name, argv, options, error]) => ({
    name: `${name} does not start`,
    async run({ attempt, folder }) {
      writeFileSync(join(folder, "script"), "#!/no/such/shell\n", { mode: 0o755 });
      const result = await attempt(argv, options);
      assertHas(result, { ending: "not_started", exitCode: null });
      assert.match(result.error, error);
    },
  })),
  {
    name: "a scope that systemd refuses does not start",
    needs: "systemd",
    async run({ attempt }) {
      const result = await attempt(["true"], { limits: { memoryBytes: -1 } });
      assertHas(result, { ending: "not_started", exitCode: null, stderr: "" });
      assert.match(result.error, /MemoryMax/);
    },
  },
  {
    name: "an aborted signal starts nothing",
    async run({ attempt, folder }) {
      const result = await attempt(["touch", "ran"], { signal: AbortSignal.abort() });
      assertHas(result, { ending: "cancelled", exitCode: null });
      assert.deepEqual(readdirSync(folder), []);
    },
  },
];
