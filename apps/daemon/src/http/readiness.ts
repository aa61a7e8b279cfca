import { isAnswered, probeMs } from "../database/probe.ts";
import { rootCause } from "../logger.ts";
import type { Runtime } from "../runtime.ts";

export async function checkQueue({ queues }: Runtime): Promise<string | null> {
  const pinging = queues.ping().then(
    () => null,
    (error: unknown) => rootCause(error).message,
  );
  if (await isAnswered(pinging)) return pinging;
  return `Redis does not answer (silent for ${probeMs} ms). Check that it is running.`;
}

/** Those who ask at the same time get one answer, so a flood of checks is not a flood of queries. */
export function shared<Answer>(ask: () => Promise<Answer>): () => Promise<Answer> {
  let asking: Promise<Answer> | undefined;
  return () =>
    (asking ??= ask().finally(() => {
      asking = undefined;
    }));
}
