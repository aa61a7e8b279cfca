import { probeDatabase } from "../database/probe.ts";
import { type Trouble, unreachable } from "../database/trouble.ts";
import { rootCause } from "../logger.ts";
import { isSettledWithin } from "../queue/deadline.ts";
import type { Services } from "../services.ts";

const probeMs = 1500;

export async function checkDatabase({ db, databaseKind, home }: Services): Promise<Trouble | null> {
  const probing = probeDatabase({ db, kind: databaseKind }, home);
  return (await isSettledWithin(probing, probeMs)) ? probing : unreachable(`silent for ${probeMs} ms`);
}

export async function checkQueue({ queues }: Services): Promise<string | null> {
  const pinging = queues.ping().then(
    () => null,
    (error: unknown) => rootCause(error).message,
  );
  if (await isSettledWithin(pinging, probeMs)) return pinging;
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
