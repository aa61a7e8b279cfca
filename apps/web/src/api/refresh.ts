import { queries } from "./queries.ts";

const burstMs = 120;
const underway = new Map<string, { isDue: boolean }>();

/** Refetches what is under `queryKey`. A burst of calls makes few requests, and the last follows the last call. */
export async function refresh(queryKey: string[]): Promise<void> {
  const name = JSON.stringify(queryKey);
  const current = underway.get(name);
  if (current) {
    current.isDue = true;
    return;
  }
  const round = { isDue: true };
  underway.set(name, round);
  while (round.isDue) {
    // A request in flight is joined, and its answer may predate the event, so another round follows it.
    round.isDue = queries.isFetching({ queryKey }) > 0;
    await queries.invalidateQueries({ queryKey }, { cancelRefetch: false });
    await new Promise((resolve) => setTimeout(resolve, burstMs));
  }
  underway.delete(name);
}

export function refreshAll(): void {
  const roots = queries
    .getQueryCache()
    .getAll()
    .map(({ queryKey }) => String(queryKey[0]));
  for (const root of new Set(roots)) void refresh([root]);
}
