// Seeds a daemon, and photographs each screen of the page: [--out DIR] [--only NAME]...
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { cacheFolder, root } from "./cache.mjs";
import { runNode } from "./run-node.mjs";

const { values } = parseArgs({
  options: {
    out: { type: "string", default: join(cacheFolder, "screenshots") },
    only: { type: "string", multiple: true, default: [] },
  },
});
const out = resolve(process.env.INIT_CWD ?? ".", values.out);

// The seed is built on the tests' support, which works only under vitest.
await runNode(
  [join(root, "scripts/test.mjs"), "--config", "test/page/jobs/vitest.config.ts", "screenshots"],
  {
    cwd: root,
    env: { ...process.env, SHONIN_SCREENSHOTS: JSON.stringify({ out, only: values.only }) },
  },
);
