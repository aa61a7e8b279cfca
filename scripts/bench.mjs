import { join } from "node:path";
import { root } from "./cache.mjs";
import { ensureDependencies } from "./dependencies.mjs";
import { runNode } from "./run-node.mjs";

ensureDependencies();
await runNode([join(root, "scripts/build.mjs")]);
await runNode(["--import", "tsx", join(root, "bench/run.ts"), ...process.argv.slice(2)], { cwd: root });
