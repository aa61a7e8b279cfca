import { z } from "zod";
import { type Change, changeSchema, type LifecycleEvent } from "../api/events.ts";
import { settingsSchema } from "../project/schema.ts";
import { defaultSettings } from "../project/settings.ts";

/** What every event has, in every version. */
export const envelopeSchema = z.looseObject({
  type: z.string(),
  seq: z.int(),
  taskId: z.string(),
  at: z.string(),
});

type Envelope = z.infer<typeof envelopeSchema>;

const knownTypes = new Set<string>(changeSchema.options.map((option) => option.shape.type.value));

/**
 * The one place where another version's events take today's shape: fields and settings that were added
 * since get their defaults. Output, and a type that a newer version added, are `unknown`.
 */
export function readEvent(event: Envelope): LifecycleEvent | "unknown" | "damaged" {
  if (!knownTypes.has(event.type)) return "unknown";
  // A verdict is judged by `evolve`, and settings differ between versions, so neither is held to the schema.
  const parse = (more: object): object | undefined => {
    const change = changeSchema.safeParse({ ...event, verification: { kind: "unknown" }, ...more }).data;
    return change && { ...event, ...withFailures(change), verification: event.verification };
  };
  if (event.settings === undefined) return (parse({}) as LifecycleEvent | undefined) ?? "damaged";

  const given = z.looseObject({}).safeParse(event.settings).data;
  // An event that may hold no setting at all holds a patch, which gets no defaults.
  const patch = parse({ settings: {} });
  const change = patch ?? parse({ settings: defaultSettings });
  if (!change || !given || !areReadable(given)) return "damaged";
  return { ...change, settings: patch ? given : { ...defaultSettings, ...given } } as LifecycleEvent;
}

/** A baseline once had only its run's first fifty names, which serve where they are all of them. */
function withFailures(change: Change): Change {
  if (change.type !== "baseline_finished" || change.baseline.status !== "failing") return change;
  const { run, failures } = change.baseline;
  const names = run?.failedTests ?? [];
  const areAll = names.length > 0 && names.length < 50 && names.length >= (run?.counts?.failed ?? Infinity);
  return failures || !areAll ? change : { ...change, baseline: { ...change.baseline, failures: names } };
}

/** A newer version may have more settings, and more words for one, such as another agent's name. */
function areReadable(given: Record<string, unknown>): boolean {
  const { error } = settingsSchema.safeParse({ ...defaultSettings, ...given }, { reportInput: true });
  return (error?.issues ?? []).every(
    ({ code, input }) =>
      code === "unrecognized_keys" || (code !== "invalid_type" && typeof input === "string"),
  );
}
