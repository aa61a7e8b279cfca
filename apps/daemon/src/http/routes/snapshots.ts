import {
  type CommentPlace,
  changesSchema,
  commentPlaceSchema,
  fileDiffSchema,
  fileQuerySchema,
} from "@shonin/core/api/changes";
import { idSchema, rangeQuerySchema, snapshotQuerySchema } from "@shonin/core/api/requests";
import { pageOf, snapshotSchema } from "@shonin/core/api/responses";
import type { TaskRecord } from "@shonin/core/task/record";
import type { Redactor } from "@shonin/core/text/redact";
import { listChanges, type Range, readChanges } from "../../git/diff.ts";
import { type Mask, readFileDiff } from "../../git/file-diff.ts";
import { describeChanges, placeComment } from "../../git/review.ts";
import { maskOfLines, safeDiff } from "../../git/secrets.ts";
import type { Runtime } from "../../runtime.ts";
import { NotFound } from "../../store/errors.ts";
import { listSnapshots } from "../../store/snapshots.ts";
import { findTask } from "../../store/tasks.ts";
import { readSecrets } from "../../task-secrets.ts";
import { addsSecret, findSnapshot, latestSnapshot, rangeOf } from "../../task-snapshots.ts";
import type { App } from "../app.ts";
import { content } from "../openapi.ts";

type RangeQuery = { commit?: string; from?: string };

const common = { params: idSchema, querystring: rangeQuerySchema };
const patchType = "text/x-diff";

export function snapshotRoutes(app: App, runtime: Runtime): void {
  const { db, repositories } = runtime;

  async function findRange(task: TaskRecord, query: RangeQuery): Promise<Range> {
    const commit = await findSnapshot(db, task, query.commit);
    const own = await rangeOf(runtime, task, commit);
    if (query.from === undefined) return own;
    const base = await findSnapshot(db, task, query.from);
    await repositories.mirrorWith(task, base);
    return { ...own, base };
  }

  const redactorFor = async (task: TaskRecord): Promise<Redactor> =>
    (await readSecrets(runtime, task)).redactor;

  async function openReview(
    id: string,
    query: RangeQuery,
  ): Promise<{ range: Range; taskBase: string; mask: Mask }> {
    const task = await findTask(db, id);
    const range = await findRange(task, query);
    const { base } = query.from === undefined ? range : await findRange(task, { commit: range.commit });
    return { range, taskBase: base, mask: maskOfLines(range.gitDir, base, await redactorFor(task)) };
  }

  app.get(
    "/v1/tasks/:id/snapshot",
    {
      schema: { summary: "The files that a snapshot changes", ...common, response: { 200: snapshotSchema } },
    },
    async ({ params, query }) => {
      const task = await findTask(db, params.id);
      const { gitDir, base, commit } = await findRange(task, query);
      return { commit, files: await listChanges(gitDir, base, commit) };
    },
  );

  app.get(
    "/v1/tasks/:id/changes",
    {
      schema: { summary: "A snapshot's files, for a reviewer", ...common, response: { 200: changesSchema } },
    },
    async ({ params, query }) => {
      const { range, taskBase, mask } = await openReview(params.id, query);
      return { commit: range.commit, files: await describeChanges(range, taskBase, mask) };
    },
  );

  app.get(
    "/v1/tasks/:id/changes/file",
    {
      schema: {
        summary: "The changed lines of one file",
        params: idSchema,
        querystring: fileQuerySchema,
        response: { 200: fileDiffSchema },
      },
    },
    async ({ params, query }) => {
      const { range, mask } = await openReview(params.id, query);
      const changes = await readChanges(range);
      const change = changes[query.file];
      if (!change)
        throw new NotFound(
          `file must be under ${changes.length}, the number of changed files; got ${query.file}.`,
        );
      return readFileDiff(range.gitDir, change, mask);
    },
  );

  app.get(
    "/v1/tasks/:id/comments",
    {
      schema: {
        summary: "Where the comments on a snapshot, and on earlier ones, stand in it",
        params: idSchema,
        querystring: snapshotQuerySchema,
        response: { 200: pageOf(commentPlaceSchema) },
      },
    },
    async ({ params, query }) => {
      const task = await findTask(db, params.id);
      const range = await findRange(task, query);
      const { redact } = await redactorFor(task);
      const commits = await listSnapshots(db, task.id);
      const items: CommentPlace[] = [];
      for (const commit of new Set(commits.slice(0, commits.lastIndexOf(range.commit) + 1))) {
        const comments = task.comments.filter((comment) => comment.commit === commit);
        if (comments.length === 0) continue;
        const { base } = await findRange(task, { commit });
        for (const comment of comments) items.push(await placeComment(range, comment, base));
      }
      return { items: items.map((place) => ({ ...place, path: redact(place.path) })), next: null };
    },
  );

  app.get(
    "/v1/tasks/:id/diff",
    {
      schema: {
        summary: "A snapshot as a patch",
        ...common,
        response: { 200: content(patchType, "Empty until the agent has worked.") },
      },
    },
    async ({ params, query }, reply) => {
      const task = await findTask(db, params.id);
      if ((query.commit ?? query.from ?? (await latestSnapshot(db, task))) === null)
        return reply.type(patchType).send("");
      const range = await findRange(task, query);
      const redactor = await redactorFor(task);
      const holdsSecret = async (): Promise<boolean> =>
        (await addsSecret(runtime, task, range.commit, redactor)) ||
        (query.from !== undefined && (await addsSecret(runtime, task, range.base, redactor)));
      const patch = await safeDiff(range, redactor, holdsSecret);
      return reply.type(patchType).send(patch);
    },
  );
}
