// The long form of the chaos run. It is the same test file as the short one, with larger numbers.
import { randomInt } from "node:crypto";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { root } from "../../scripts/cache.mjs";
import { runNode } from "../../scripts/run-node.mjs";

const defaults = { seed: randomInt(1, 1e9), tasks: 200, kills: 50 };
const options = Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: "string" }]));
const size = { ...defaults };
for (const [name, value] of Object.entries(parseArgs({ options }).values)) {
  if (!/^[1-9]\d*$/.test(value)) {
    console.error(`--${name} must be a whole number above 0; got "${value}".`);
    process.exit(2);
  }
  size[name] = Number(value);
}

console.log(`npm run chaos -- --seed ${size.seed} --tasks ${size.tasks} --kills ${size.kills}`);
process.env.SHONIN_TEST_CHAOS = JSON.stringify(size);
process.env.SHONIN_TEST_NO_SKIP = "1";
await runNode([join(root, "scripts/test.mjs"), "--config", "vitest.long.config.ts", "test/chaos"]);
