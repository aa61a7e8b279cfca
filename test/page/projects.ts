// The two repositories of the seeded daemon, and the changes that its agent makes to them.

export const duration = ({ units = "", sum = "" } = {}) => `const UNITS = {
  ms: 1,
  s: 1000,
  m: 60 * 1000,
  h: 60 * 60 * 1000,${units}
};

/** Turns "90s" into milliseconds. */
function parseDuration(text) {
${sum || single}
}

module.exports = { parseDuration };
`;

const single = `  const match = /^(\\d+)([a-z]+)$/.exec(text.trim());
  if (!match || !(match[2] in UNITS)) throw new RangeError(\`Not a duration: \${text}\`);
  return Number(match[1]) * UNITS[match[2]];`;

/** `combine` is "+=" when it is right. */
export const compound = (combine) => `  const parts = [...text.matchAll(/(\\d+)([a-z]+)\\s*/g)];
  const isWhole = parts.length > 0 && parts.map(([part]) => part).join("") === text.trimStart();
  if (!isWhole || parts.some(([, , unit]) => !(unit in UNITS))) {
    throw new RangeError(\`Not a duration: \${text}\`);
  }
  let total = 0;
  for (const [, amount, unit] of parts) total ${combine} Number(amount) * UNITS[unit];
  return total;`;

export const suite = (...cases) => `const assert = require("node:assert/strict");
const { test } = require("node:test");
const { parseDuration } = require("../src/duration.js");
${cases
  .map(
    ([name, text, ms]) =>
      `\ntest("${name}", () => {\n  assert.equal(parseDuration("${text}"), ${ms});\n});\n`,
  )
  .join("")}`;

export const readme = (more = "") => `# tempo

Parses durations as people write them.

    parseDuration("90s"); // 90000
${more}`;

export const baseCases = [
  ["reads seconds", "90s", "90_000"],
  ["reads minutes", "5m", "300_000"],
  ["ignores space around it", " 2h ", "7_200_000"],
];

export const tempo = {
  "docs/features/durations.md": `# Durations

## Parsing

- [x] Read hours and minutes
- [ ] Read weeks, as in "2w"
- [ ] Refuse a duration that names a unit twice

## Documentation

- [ ] List the units in the README (self-checked)
`,
  "README.md": readme(),
  "src/duration.js": duration(),
  "test/duration.test.js": suite(...baseCases),
  "shonin.toml": 'test = "node --test"\nmemory = "1G"\n',
};

/** Stops by itself, at a gigabyte. */
export const lookupTable = `
const table = [];
const filling = setInterval(() => table.push(Buffer.alloc(2 ** 24, 1)) === 64 && clearInterval(filling), 5);
setTimeout(() => table.length, 20_000);
`;

export const onCall = (more = "") => `# On call

The rota changes on Monday at 10:00.

## When you are paged

1. Acknowledge the page within five minutes.
2. Open an incident channel.
${more}`;

/** It has no tests, so its tasks are self-checked. */
export const handbook = { "README.md": "# Handbook\n\nHow we work.\n", "on-call.md": onCall() };
