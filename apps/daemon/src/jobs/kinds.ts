import type { JobResult } from "@shonin/core/task/commands";
import type { JobKind } from "@shonin/core/task/states";
import { baseline } from "./baseline.ts";
import { deliver } from "./deliver.ts";
import { implement, selfCheck } from "./implement.ts";
import type { JobContext } from "./job.ts";
import { merge } from "./merge.ts";
import { mutate } from "./mutation.ts";
import { answer, plan } from "./plan.ts";
import { prepare } from "./prepare.ts";
import { prove } from "./proof.ts";
import { recheck } from "./recheck.ts";
import { review } from "./review.ts";
import { verify } from "./verify.ts";

/** What must be free before a job starts. Until then it holds nothing. */
export type Needs = {
  /** One of the worker's `--concurrency`. */
  place?: true;
  /** One of the project's `testConcurrency`. A `spare` one is given up as soon as another job wants it. */
  slot?: "own" | "spare";
  /** Room for a cap of this kind. */
  memory?: "agent" | "test";
};

export const jobKinds: Record<JobKind, Needs & { run(context: JobContext): Promise<JobResult> }> = {
  plan: { run: plan, place: true, memory: "agent" },
  answer: { run: answer, place: true, memory: "agent" },
  implement: { run: implement, place: true, memory: "agent" },
  self_check: { run: selfCheck, place: true, memory: "agent" },
  verify: { run: verify, place: true, slot: "own", memory: "test" },
  review: { run: review, place: true, memory: "agent" },
  deliver: { run: deliver },
  prepare: { run: prepare, slot: "own", memory: "test" },
  baseline: { run: baseline, slot: "own", memory: "test" },
  proof: { run: prove, slot: "spare", memory: "test" },
  mutation: { run: mutate, slot: "spare", memory: "test" },
  recheck: { run: recheck, slot: "own", memory: "test" },
  merge: { run: merge },
};
