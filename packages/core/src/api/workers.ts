import { z } from "zod";
import { steps } from "../task/states.ts";

export const workerSchema = z
  .object({
    id: z.string(),
    host: z.string(),
    version: z.string(),
    state: z
      .enum(["working", "draining", "stopped", "lost"])
      .describe(
        "A draining worker finishes its steps and takes no more. A lost one's heartbeat has stopped.",
      ),
    concurrency: z.int(),
    backend: z.enum(["systemd", "watchdog"]),
    isIsolated: z.boolean(),
    seenAt: z.string().describe("Its last heartbeat."),
    steps: z.array(z.object({ task: z.string(), step: z.enum(steps), title: z.string() })),
  })
  .meta({ id: "Worker" });

export type WorkerStatus = z.infer<typeof workerSchema>;
