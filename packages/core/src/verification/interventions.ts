import type { LifecycleEvent } from "../api/events.ts";
import type { Intervention } from "../api/receipt.ts";
import type { Settings, SettingsPatch } from "../project/settings.ts";
import { begin } from "../task/begin.ts";
import { evolve } from "../task/evolve.ts";
import { isWorthRetrying } from "../task/loop.ts";
import type { TaskRecord } from "../task/record.ts";

type SettingChange = Extract<Intervention, { type: "settings_changed" }>["changes"][number];

/** A receipt is made to be published. */
const privateKeys = ["env", "account"];

/** What shaped the work besides the prompt and the plan, oldest first. */
export function listInterventions([first, ...rest]: LifecycleEvent[]): Intervention[] {
  if (first?.type !== "created") return [];
  let task = begin(first);
  return rest.flatMap((event) => {
    const found = interventionsIn(event, task);
    task = evolve(task, event);
    return found;
  });
}

function interventionsIn(event: LifecycleEvent, before: TaskRecord): Intervention[] {
  const { at } = event;
  switch (event.type) {
    case "taken_over":
    case "delivery_restored":
      return [{ type: event.type, by: event.by, at }];
    case "plan_proposed": {
      const { by, revision } = event.plan;
      return by === undefined ? [] : [{ type: "plan_edited", by, revision, at }];
    }
    case "message_sent":
      return [{ type: "replied", by: event.by, at }];
    case "rewound": {
      const { by, commit, text } = event;
      return [{ type: "rewound", by, commit, at }, ...(text ? [{ type: "replied", by, at } as const] : [])];
    }
    case "replied": {
      const { by, text } = event;
      const { parked, commit, findings } = before;
      const kinds = [...new Set(findings.map(({ kind }) => kind))];
      const refuses = parked?.reason === "evidence" && commit !== null && !isWorthRetrying(before, text);
      return [
        ...(refuses ? [{ type: "findings_refused", by, commit, kinds, at } as const] : []),
        // A reply's words stay out: unlike a prompt, they were not written to be published.
        ...(text === null ? [] : [{ type: "replied", by, at } as const]),
      ];
    }
    case "settings_changed": {
      const changes = compare(before.settings, event.settings);
      return changes.length > 0 ? [{ type: event.type, by: event.by, changes, at }] : [];
    }
    case "settings_adopted":
      return [{ type: event.type, from: event.from, changes: compare(before.settings, event.settings), at }];
    case "commits_taken_in":
      return [{ type: event.type, branch: event.branch, commits: event.commits, at }];
    case "rebased":
      return [{ type: event.type, onto: event.base.commit, conflicts: event.conflicts?.paths ?? [], at }];
    default:
      return [];
  }
}

function compare(before: Settings, patch: SettingsPatch): SettingChange[] {
  return Object.entries(patch)
    .map(([key, value]) => ({
      key,
      from: JSON.stringify(Reflect.get(before, key) ?? null),
      to: JSON.stringify(value),
    }))
    .filter(({ from, to }) => from !== to)
    .map((change) => (privateKeys.includes(change.key) ? { ...change, from: null, to: null } : change));
}
