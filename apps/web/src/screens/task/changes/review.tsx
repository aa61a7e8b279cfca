import type { Task } from "@shonin/core/api/task";
import { useQuery } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense, useMemo } from "react";
import { client } from "../../../api/client.ts";
import { Problem } from "../../../ui/problem.tsx";
import { useRefusal } from "../use-refusal.ts";
import { Attempts, RangePicker } from "./attempts.tsx";
import { type Draft, placeComments, SentComments } from "./comments.tsx";
import { keepOnceRead, useLastSeen, useRange } from "./range.ts";
import { SendComments } from "./send-comments.tsx";
import { useStored } from "./use-stored.ts";
import "./review.css";

const Files = lazy(() => import("./files.tsx"));
const loading = (
  <p className="card nothing" aria-busy="true">
    Loading the changes…
  </p>
);
const noDrafts: Draft[] = [];

export function Review({ task, latest }: { task: Task; latest: string }): ReactNode {
  const { id } = task;
  const [range, show] = useRange(task, latest);
  const { commit, from } = range;
  const changes = useQuery({
    queryKey: ["changes", id, commit, from],
    queryFn: () => client.changes(id, commit, from),
    staleTime: keepOnceRead,
  });
  const places = useQuery({
    queryKey: ["comment-places", id, commit, task.comments.length],
    queryFn: () => client.commentPlaces(id, commit),
    enabled: task.comments.length > 0,
    staleTime: keepOnceRead,
  });
  const comments = useMemo(
    () => placeComments(task.comments, places.data?.items ?? [], commit),
    [task.comments, places.data, commit],
  );
  // Only the list can show a remark on a file that is not in the diff.
  const hasStrayOpinion = task.comments.some(
    (each) =>
      each.isOpinion && each.commit === commit && changes.data?.files.every(({ path }) => path !== each.path),
  );
  const lastSeen = useLastSeen(id, latest, commit === latest && changes.isSuccess);
  const [drafts, updateDrafts] = useStored(`comments.${id}`, noDrafts);
  const isOver = task.state === "cancelled" || (task.state === "done" && task.merge?.status === "merged");
  const mayComment = useRefusal(task, "reply") === null && !isOver;

  return (
    <div className="stack review">
      <RangePicker task={task} range={range} latest={latest} lastSeen={lastSeen} show={show} />
      <Attempts task={task} range={range} latest={latest} show={show} />
      <SentComments comments={comments} startsOpen={hasStrayOpinion} show={show} />
      <Problem error={changes.error ?? places.error} />
      {/* Drawn before its data has come, so that the diff library loads meanwhile. */}
      <Suspense fallback={changes.isPending ? null : loading}>
        <Files
          key={`${commit} ${from}`}
          task={task}
          range={range}
          files={changes.data?.files}
          comments={comments}
          drafts={drafts}
          updateDrafts={mayComment ? updateDrafts : undefined}
        />
      </Suspense>
      {changes.isPending && loading}
      {mayComment && (
        <SendComments task={task} range={range} drafts={drafts} updateDrafts={updateDrafts} show={show} />
      )}
    </div>
  );
}
