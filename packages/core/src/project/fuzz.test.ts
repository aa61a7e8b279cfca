import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzz, mutatedText } from "../testing/fuzz.ts";
import { parseSettingsFile } from "./settings-file.ts";

const sample = `test = "npm test" # all of them
memory = "3G"
testTimeout = "10m"
maxAttempts = 3
copy = [".env", 'a b']
setup = """
npm ci
"""
[env]
CI = "1"
`;
const keys = fc.constantFrom(
  ..."test memory testTimeout maxAttempts budget copy deny env env.A preview constructor __proto__".split(
    " ",
  ),
);
const values = fc.constantFrom(
  ...'"" "9e99G" -1 inf nan 1e999 9007199254740993 true 2030-01-01 07:00:00 [] [[1]] [{}] {} {toString=1} {__proto__=1}'.split(
    " ",
  ),
);
const assignments = fc
  .array(fc.tuple(keys, values), { maxLength: 3 })
  .map((pairs) => pairs.map((pair) => pair.join(" = ")).join("\n"));
const pieces = ['"', "'", '"""', "[", "]", "[[", "{", "=", ".", "\\", "\\u", "#", "“", "9".repeat(30)];

test("any file gives settings, or problems that each name a line of it", () =>
  fuzz(
    500,
    fc.property(fc.oneof(mutatedText([sample], pieces), assignments), (text) => {
      const { settings, error } = parseSettingsFile(text);
      if (settings) return void expect(JSON.parse(JSON.stringify(settings))).toEqual(settings);
      for (const problem of error.split("\n")) {
        const [, line] = /\(shonin\.toml, line (\d+)\)$/.exec(problem) ?? [];
        expect(Number(line), problem).toBeLessThanOrEqual(text.split(/[\r\n]/).length);
      }
    }),
  ));

test("half a million CRs do not hold the reader up", () => {
  expect(parseSettingsFile(`${"\r".repeat(500_000)}test = "a"\r\r\n`)).toEqual({ settings: { test: "a" } });
});
