import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { UNKNOWN } from "./command.ts";
import { parseShell } from "./parse.ts";

const lines = (script) => parseShell(script, "/repo").commands.map((command) => command.argv.join(" "));

describe("finds a command", () => {
  test.each([
    "a && b || probe x; c",
    "a | probe x |& b &",
    "(a; { probe x; })",
    "if a; then b; elif c; then probe x; fi",
    "while a; do probe x; done",
    "case $a in b) probe x;; esac",
    "f() { probe x; }",
    'echo "a $(probe x)"',
    "echo `probe x`",
    "A=$(probe x) b",
    "diff <(probe x) b",
    "echo $((1 + $(probe x)))",
    "[[ -n $(probe x) ]]",
    "a > $(probe x)",
    "cat <<EOF\n$(probe x)\nEOF",
    "A=1 env -u B C=2 timeout -k 1 5 nohup nice -n 5 probe x",
    "env -S 'probe x'",
    "sudo -u me command probe x",
    "time probe x",
    "/bin/bash -euo pipefail -c 'a; probe x'",
    "sh -lc \"eval 'probe x'\"",
    "bash <<'EOF'\nprobe x\nEOF",
    "bash <<< 'probe x'",
    "cat <<EOF | sh\nprobe x\nEOF",
    "echo probe x | bash",
    "trap 'probe x' EXIT",
    "find . -exec a {} + -exec probe x \\;",
    "a | xargs -I{} probe x",
    "p'ro'\\be $'\\x78'",
    "run='probe x'; $run",
    "for p in a probe; do $p x; done",
  ])("%j", (script) => expect(lines(script)).toContain("probe x"));
});

test.each(["echo 'probe x'", "a # probe x", "cat <<'EOF'\n$(probe x)\nEOF", "command -v probe x"])(
  "takes %j for data",
  (script) => expect(lines(script)).not.toContain("probe x"),
);

test("follows cd, but not out of a subshell", () => {
  const { commands } = parseShell("cd a && one; (cd /b; two); three; cd -; four; cd $(x); five", "/repo");
  const folders = Object.fromEntries(commands.map((command) => [command.argv[0], command.cwd]));
  expect(folders).toMatchObject({
    one: "/repo/a",
    two: "/b",
    three: "/repo/a",
    four: "/repo",
    five: UNKNOWN,
  });
});

test("lists the files that output goes to", () => {
  expect(parseShell("a < in > out 2>&1 2>> log &> all", "/").commands[0].redirects).toEqual([
    "out",
    "log",
    "all",
  ]);
});

test("reports a syntax error in a nested script", () => {
  expect(parseShell("bash -c 'if a; then'", "/").syntaxError).not.toBeNull();
});

describe("limits", () => {
  const nested = (levels) => `${"echo $(".repeat(levels)}a${")".repeat(levels)}`;

  test("lets the largest scripts through", () => {
    expect(lines(nested(64))).toContain("a");
    expect(lines("ls a;".repeat(52_000))).toHaveLength(52_000);
  });

  test.each([
    ["bytes", `echo ${"é".repeat(128 * 1024)}`, "256 KiB"],
    ["substitutions", nested(65), "64 levels"],
    ["subshells", "( ".repeat(50_000), "64 levels"],
    ["wrappers", `${"env ".repeat(65)}a`, "64 levels"],
    ["recursive calls", `a='eval "$a"'; eval "$a"`, "64 levels"],
    ["folders", "cd a;".repeat(52_000), "expands"],
    ["doublings", `a=b; ${"a=$a$a; ".repeat(60)}`, "expands"],
    ["braces", `echo ${"{a,b}".repeat(40)}`, "expands"],
    ["loops", `${"for a in 1 2 3 4; do ".repeat(30)} b ${"; done".repeat(30)}`, "expands"],
  ])("refuses too many %s", (_, script, limit) => expect(parseShell(script, "/").pastLimit).toContain(limit));

  test("throws on no input", () => {
    const pieces =
      "$( ) ` ' \" { } ${ (( [[ << \n ; | > \\ = a for in do done eval bash -c xargs find -exec".split(" ");
    const script = fc
      .array(fc.constantFrom(...pieces, " ", " "), { size: "medium" })
      .map((all) => all.join(""));
    fc.assert(
      fc.property(script, (text) => void parseShell(text, "/")),
      { seed: 1, numRuns: 1000 },
    );
  });
});
