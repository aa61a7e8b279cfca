import { isolationCases } from "./cases/isolation.ts";
import { memoryCases } from "./cases/memory.ts";
import { outputCases } from "./cases/output.ts";
import { startCases } from "./cases/start.ts";
import { stopCases } from "./cases/stop.ts";

/**
 * What every back end must do, as `{ name, needs?, durations?, readsTable?, run(runner) }`. It is plain data,
 * so that it can run without vitest under emulation, where nothing may depend on speed.
 */
export const cases = [...startCases, ...memoryCases, ...stopCases, ...outputCases, ...isolationCases];
