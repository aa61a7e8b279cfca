import { writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { inheritedVariables } from "@shonin/core/run/environment";
import { version } from "../../../../package.json";
import type { Services } from "../services.ts";
import { type Heartbeat, recordHeartbeat } from "../store/workers.ts";
import type { Bench } from "./bench.ts";

/** Gives the function that says "I am here". It also touches a file, for a health check that has no port to ask. */
export function createHeartbeat(
  { db, disk, env, agents, databaseKind }: Services,
  { id, runner }: Bench,
  concurrency: number,
): (state: Heartbeat["state"]) => Promise<void> {
  const { backend, isIsolated } = runner.containment;
  const facts: Heartbeat["facts"] = {
    host: hostname(),
    version,
    concurrency,
    backend,
    isIsolated,
    agent: null,
  };

  return async (state) => {
    // A slow agent CLI must not make the worker look dead, so its answer goes with a later beat.
    if (databaseKind === "postgres" && state === "working") {
      agents
        .open("claude")
        .identify(inheritedVariables(env))
        .then(
          (identity) => Object.assign(facts, { agent: identity }),
          () => {},
        );
    }
    await recordHeartbeat(db, { id, state, facts });
    await writeFile(join(disk, "heartbeat"), state).catch(() => {});
  };
}
