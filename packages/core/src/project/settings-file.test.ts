import { expect, test } from "vitest";
import { parseSettingsFile } from "./settings-file.ts";

const errorFor = (text: string) => (parseSettingsFile(text) as { error?: string }).error;

test.each(["\n", "\r\n", "\r"])("a BOM and %j line ends read the same", (end) => {
  const text = '\ufefftest = """\na\nb"""\n[env]\nTZ = "UTC"\n'.replaceAll("\n", end);
  expect(parseSettingsFile(text)).toEqual({ settings: { test: "a\nb", env: { TZ: "UTC" } } });
});

test.each([
  ['preview = "npm start"', /preview must be a table/],
  ['[preview]\npaths = ["/"]', /preview.command must be/],
  ['[preview]\ncommand = "x"\npaths = ["//elsewhere"]', /preview.paths must be.*elsewhere/],
  ['[preview]\ncommand = "x"\nviewports = ["wide"]', /preview.viewports must be.*390x844/],
  ['[preview]\ncommand = "x"\ngate = "yes"', /preview.gate must be/],
  ['[preview]\ncommand = "x"\npath = "/"', /preview must be a table.*paths/],
])("a wrong preview is named: %j", (text, message) => {
  expect(parseSettingsFile(text).error).toMatch(message);
});

test("every problem is listed with its line, past comments and strings that look like the key", () => {
  expect(
    errorFor('test_timeout = "1m"\n# memory\ntest = """\nmemory = 1\n"""\nmemory = "lots"\nsetup = "memory"'),
  ).toBe(
    '"test_timeout" is not a setting; did you mean "testTimeout"? (shonin.toml, line 1)\n' +
      'memory must be a size such as "3G"; got "lots" (shonin.toml, line 6)',
  );
});

test.each([
  ["\nmax-attempts = 3", '"maxAttempts"?', 2],
  ['\n[settings]\ntest = "x"', "not a setting", 2],
  ['\ncopy = [\n"a0",\n"../b1"]', '"../b1"', 2],
  ['[env]\nA = "1"\nPORT = 3000', "env.PORT must be text in quotes", 3],
  ["\nenv = { PORT = 3000 }", "env.PORT", 2],
  ['[env]\nTZ = "UTC"\nmemory = "6G"', "move it above [env]", 3],
  ["\ntest = “npm test”", "curly quotes", 2],
  ['test = "npm test”\n', "curly quotes", 1],
  ["```toml", "Markdown fence", 1],
  ["memory = 3G", "put text in quotes", 1],
  ["test: npm test", 'in place of ":"', 1],
  ["test = False", "lower case", 1],
  ['test\u00a0= "x"', "no-break", 1],
  ['test = "grep \\d"', "single quotes", 1],
  ['test = "a"\ntest = "b"', "invalid TOML", 2],
  ["\ufffd\ufffdt\0e\0s\0t\0", "UTF-16", 1],
])("%j is explained", (text, message, line) => {
  expect(errorFor(text)).toContain(message);
  expect(errorFor(text)).toContain(`(shonin.toml, line ${line})`);
});
