import { accountKey } from "../accounts/key.ts";
import type { SnapshotRef } from "../api/collaboration.ts";
import type { Change, Stamp } from "../api/events.ts";
import { whyNotRewind } from "./attempts.ts";
import { type Decision, Refusal } from "./commands.ts";
import type { Bookmark, Note, TaskRecord, Update } from "./record.ts";
import { unreadMessages } from "./steering.ts";

const origins: Partial<Record<Change["type"], SnapshotRef["origin"]>> = {
  snapshot_taken: "agent",
  implemented: "agent",
  rebased: "rebase",
  commits_taken_in: "branch",
};

export function decideRewind(
  task: TaskRecord,
  { commit: prefix, text, by }: Extract<Decision, { type: "rewind" }>,
): Change[] {
  const [found, other] = task.snapshots.filter(({ commit }) => commit.startsWith(prefix));
  if (!found || other) {
    const known = task.snapshots.map(({ commit }) => commit.slice(0, 10)).join(", ") || "none";
    throw new Refusal(`"${prefix}" must name one snapshot of task ${task.id}. It has: ${known}.`);
  }
  const obstacle = whyNotRewind(task, found.commit);
  if (obstacle) throw new Refusal(obstacle);
  if (task.machine.isTakenOver)
    throw new Refusal(
      `A person has worked in the folder of task ${task.id}, and no snapshot has that yet. Reply first, then rewind.`,
    );
  return [{ type: "rewound", commit: found.commit, text: text ?? null, by }];
}

/** Lists the snapshot that an event made, and keeps what it takes to go back there. `task` has had the event. */
export function keepBookmark(task: TaskRecord, event: Change & Stamp): Update {
  const { commit, base, commitMessage, leftOut, machine } = task;
  const origin = origins[event.type];
  if (!origin || commit === null) return {};

  const attempt = event.type === "implemented" ? event.attempt : null;
  const snapshots = task.snapshots.some((each) => each.commit === commit)
    ? task.snapshots.map((each) =>
        each.commit === commit ? { ...each, attempt: each.attempt ?? attempt } : each,
      )
    : [...task.snapshots, { commit, origin, attempt, at: event.at }];
  const { snapshot, parents, conflicts, resolutions, summary, conversation } = machine;
  const unread = unreadMessages(task).map(({ id }) => id);
  const bookmark: Bookmark = {
    files: {
      commit,
      base,
      commitMessage,
      leftOut,
      machine: { snapshot, parents, conflicts, resolutions, summary },
    },
    conversation: conversation?.point ? conversation : null,
    account: accountKey(task.settings),
    notes: machine.notes.flatMap(({ seq = 0 }) => (unread.includes(seq) ? [] : seq)),
    seq: event.seq,
  };
  return { snapshots, machine: { bookmarks: { ...machine.bookmarks, [commit]: bookmark } } };
}

/** The files, the conversation and what the agent had been told, as they were at that snapshot. */
export function goBackTo(task: TaskRecord, commit: string): Update {
  const { bookmarks, conversationCosts, notes, undoneNotes, restores } = task.machine;
  const bookmark = bookmarks[commit];
  if (!bookmark) return {};

  const unread = unreadMessages(task).map(({ id }) => id);
  const isKept = ({ seq = 0 }: Note): boolean => bookmark.notes.includes(seq) || unread.includes(seq);
  const all = [...notes, ...undoneNotes].sort((a, b) => (a.seq ?? 0) - (b.seq ?? 0));
  const then = bookmark.account === accountKey(task.settings) ? bookmark.conversation : null;
  return {
    ...bookmark.files,
    machine: {
      ...bookmark.files.machine,
      // A fork starts with all that its parent has cost, later turns too.
      conversation: then && { ...then, costUsd: conversationCosts[then.id] ?? 0, mustFork: true },
      notes: all
        .filter(isKept)
        .map((note) => ({ ...note, isNew: note.seq === bookmark.seq || unread.includes(note.seq ?? 0) })),
      undoneNotes: all.filter((note) => !isKept(note)),
      restores: restores + 1,
      lastFailure: null,
    },
  };
}
