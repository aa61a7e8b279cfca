import type { TaskRecord } from "@shonin/core/task/record";
import type { Redactor } from "@shonin/core/text/redact";
import type { Db } from "./database/database.ts";
import type { Range } from "./git/diff.ts";
import { newestAncestor, readCommit } from "./git/history.ts";
import type { Mirror } from "./git/mirror.ts";
import { filesWithSecrets } from "./git/secrets.ts";
import type { Runtime } from "./runtime.ts";
import { Ambiguous, NotFound } from "./store/errors.ts";
import { listSnapshots } from "./store/snapshots.ts";

/** A turn that was cancelled leaves a snapshot that the task never heard of. */
export async function latestSnapshot(db: Db, task: TaskRecord): Promise<string | null> {
  const last = task.state === "cancelled" ? (await listSnapshots(db, task.id)).at(-1) : undefined;
  return last && !task.snapshots.some(({ commit }) => commit === last) ? last : task.commit;
}

/** Default: the latest. */
export async function findSnapshot(db: Db, task: TaskRecord, prefix: string | undefined): Promise<string> {
  if (task.kind === "question") throw new NotFound(`Task ${task.id} is a question, so it has no snapshot.`);
  const wanted = prefix ?? (await latestSnapshot(db, task));
  if (wanted === null)
    throw new NotFound(`Task ${task.id} has no snapshot yet. One is taken when the agent has worked.`);
  const all = await listSnapshots(db, task.id);
  const [commit, other] = all.filter((snapshot) => snapshot.startsWith(wanted));
  const known = all.map((snapshot) => snapshot.slice(0, 10)).join(", ") || "none";
  if (!commit) throw new NotFound(`Task ${task.id} has no snapshot "${wanted}". It has: ${known}.`);
  if (other) throw new Ambiguous(`"${wanted}" starts more than one snapshot: ${known}.`);
  return commit;
}

/** From the snapshot's own base. */
export async function rangeOf({ repositories }: Runtime, task: TaskRecord, commit: string): Promise<Range> {
  const mirror = await repositories.mirrorWith(task, commit);
  return { gitDir: mirror.path, base: await baseOf(mirror, task, commit), commit };
}

/** Always against the snapshot's own base: a secret that an earlier snapshot added is still a secret. */
export async function addsSecret(
  runtime: Runtime,
  task: TaskRecord,
  commit: string,
  redactor: Redactor,
): Promise<boolean> {
  return (await filesWithSecrets(await rangeOf(runtime, task, commit), redactor)).length > 0;
}

/** A snapshot stands on the base that its task had at the time, or on a signed copy of that. */
export async function baseOf({ path }: Mirror, { machine }: TaskRecord, commit: string): Promise<string> {
  const [parent = commit] = (await readCommit(path, commit)).parents;
  if (machine.bases.includes(parent)) return parent;
  const others = machine.bases.filter((base) => base !== commit);
  return (await newestAncestor(path, others, commit)) ?? parent;
}
