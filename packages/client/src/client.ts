import type { Account, CreateAccount, Profile, Spend, UpdateAccount } from "@shonin/core/api/accounts";
import type { Attachment } from "@shonin/core/api/attach";
import type { Backlog, BacklogQuery, StartBacklog, Started } from "@shonin/core/api/backlog";
import type { Changes, CommentPlace, FileDiff, FileQuery } from "@shonin/core/api/changes";
import type { AttachedFile } from "@shonin/core/api/collaboration";
import type { PullRequest, SignRequest } from "@shonin/core/api/commit";
import type { EndFrame, LifecycleEvent, PrunedFrame, TaskEvent } from "@shonin/core/api/events";
import type { MergeRequest } from "@shonin/core/api/merge";
import type { Receipt } from "@shonin/core/api/receipt";
import type {
  Approve,
  CreateProject,
  CreateTask,
  Reply,
  Revise,
  Rewind,
  UpdateProject,
} from "@shonin/core/api/requests";
import type {
  Caller,
  DryRun,
  Health,
  Page,
  Project,
  ProjectContents,
  SignInLink,
  Snapshot,
  Status,
} from "@shonin/core/api/responses";
import type { Stats, StatsQuery } from "@shonin/core/api/stats";
import type { Task } from "@shonin/core/api/task";
import type { CreateToken, IssuedToken, Token } from "@shonin/core/api/tokens";
import type { CreateWebhook, Delivery, NewWebhook, Webhook } from "@shonin/core/api/webhooks";
import type { WorkerStatus } from "@shonin/core/api/workers";
import { type Connection, type Request, send } from "./request.ts";
import { type FollowOptions, follow } from "./stream.ts";

type PageQuery = { cursor?: string; limit?: number };

export type Client = ReturnType<typeof createClient>;

/** The REST and SSE API, for Node and the browser. A task's id may be any unique prefix. */
export function createClient(connection: Connection) {
  const json = async <Answer>(request: Request): Promise<Answer> => (await send(connection, request)).json();
  const get = <Answer>(path: string, query?: Request["query"]): Promise<Answer> => json({ path, query });
  const post = <Answer>(path: string, body: object): Promise<Answer> => json({ method: "POST", path, body });
  const task = (id: string): string => `/v1/tasks/${encodeURIComponent(id)}`;
  const project = (id: string): string => `/v1/projects/${encodeURIComponent(id)}`;

  return {
    health: (): Promise<Health> => get("/healthz"),
    /** The caller reads the body, which is a file for `shonin restore`. */
    backup: (signal?: AbortSignal): Promise<Response> => send(connection, { path: "/v1/backup", signal }),
    status: (): Promise<Status> => get("/v1/status"),

    /** Null if the token or cookie is missing or not valid. */
    whoAmI: (): Promise<Caller | null> => get("/v1/session"),
    createSignInLink: (): Promise<SignInLink> => post("/v1/session/links", {}),
    /** These two set and clear a browser's cookie. */
    signIn: (token: string): Promise<Caller> => post("/sign-in", { token }),
    signOut: (): Promise<Response> => send(connection, { method: "DELETE", path: "/v1/session" }),

    /** The answer is the only place where the secret is shown. */
    createToken: (body: CreateToken): Promise<IssuedToken> => post("/v1/tokens", body),
    listTokens: (): Promise<Page<Token>> => get("/v1/tokens"),
    revokeToken: (id: string): Promise<Token> =>
      json({ method: "DELETE", path: `/v1/tokens/${encodeURIComponent(id)}` }),

    listWorkers: (): Promise<Page<WorkerStatus>> => get("/v1/workers"),

    listAccounts: (): Promise<Page<Account>> => get("/v1/accounts"),
    createAccount: (body: CreateAccount): Promise<Account> => post("/v1/accounts", body),
    /** These two take an id, or a label that only one account has. */
    updateAccount: (id: string, body: UpdateAccount): Promise<Account> =>
      json({ method: "PATCH", path: `/v1/accounts/${encodeURIComponent(id)}`, body }),
    removeAccount: (id: string): Promise<Account> =>
      json({ method: "DELETE", path: `/v1/accounts/${encodeURIComponent(id)}` }),
    listProfiles: (): Promise<Page<Profile>> => get("/v1/profiles"),
    spend: (): Promise<Spend> => get("/v1/spend"),

    listWebhooks: (): Promise<Page<Webhook>> => get("/v1/webhooks"),
    createWebhook: (body: CreateWebhook): Promise<NewWebhook> => post("/v1/webhooks", body),
    removeWebhook: (id: string): Promise<Webhook> =>
      json({ method: "DELETE", path: `/v1/webhooks/${encodeURIComponent(id)}` }),
    testWebhook: (id: string): Promise<Delivery> => post(`/v1/webhooks/${encodeURIComponent(id)}/test`, {}),

    listProjects: (query?: PageQuery & { repo?: string }): Promise<Page<Project>> =>
      get("/v1/projects", query),
    getProject: (id: string): Promise<Project> => get(project(id)),
    createProject: (body: CreateProject): Promise<Project> => post("/v1/projects", body),
    updateProject: (id: string, body: UpdateProject): Promise<Project> =>
      json({ method: "PATCH", path: project(id), body }),

    /** What `removeProject` would take. */
    projectContents: (id: string): Promise<ProjectContents> => get(`${project(id)}/contents`),
    removeProject: (id: string): Promise<Project> => json({ method: "DELETE", path: project(id) }),
    stats: (query?: StatsQuery): Promise<Stats> => get("/v1/stats", query),

    backlog: (id: string, query?: BacklogQuery): Promise<Backlog> => get(`${project(id)}/backlog`, query),
    startBacklog: (id: string, body: StartBacklog = {}): Promise<Started> =>
      post(`${project(id)}/backlog/tasks`, body),

    /** Its id goes into the `attachments` of a task, a reply or a revision. */
    upload: (name: string, bytes: Uint8Array<ArrayBuffer>): Promise<AttachedFile> =>
      json({ method: "POST", path: "/v1/attachments", query: { name }, bytes }),
    attachment: (id: string, file: string): Promise<Response> =>
      send(connection, { path: `${task(id)}/attachments/${encodeURIComponent(file)}` }),

    /** What such a task would run and bill, without making one. */
    dryRun: (body: Omit<CreateTask, "prompt">): Promise<DryRun> => post("/v1/tasks/dry-run", body),
    createTask: (body: CreateTask, idempotencyKey?: string): Promise<Task> => {
      const headers = idempotencyKey ? { "idempotency-key": idempotencyKey } : undefined;
      return json({ method: "POST", path: "/v1/tasks", body, headers });
    },
    /** Newest first. */
    listTasks: (
      query?: PageQuery & { state?: string; project?: string; merge?: "refused" },
    ): Promise<Page<Task>> => get("/v1/tasks", query),
    getTask: (id: string): Promise<Task> => get(task(id)),

    approve: (id: string, body: Approve): Promise<Task> => post(`${task(id)}/approve`, body),
    editPlan: (id: string, planHash: string, text: string): Promise<Task> =>
      post(`${task(id)}/plan`, { planHash, text }),
    revise: (id: string, note: string, more: Omit<Revise, "note"> = {}): Promise<Task> =>
      post(`${task(id)}/revise`, { note, ...more }),
    say: (id: string, text: string): Promise<Task> => post(`${task(id)}/messages`, { text }),
    /** Answers once the task has parked, or after ten seconds with `isPausing` still set. */
    pause: (id: string): Promise<Task> => post(`${task(id)}/pause`, {}),
    rewind: (id: string, body: Rewind): Promise<Task> => post(`${task(id)}/rewind`, body),
    reply: (id: string, body: Reply): Promise<Task> => post(`${task(id)}/reply`, body),
    accept: (id: string, commit: string): Promise<Task> => post(`${task(id)}/accept`, { commit }),
    /** Answers at once, with `recheck` pending. */
    recheck: (id: string): Promise<Task> => post(`${task(id)}/recheck`, {}),
    /** Answers at once, with `merge` pending. */
    merge: (id: string, body: MergeRequest = {}): Promise<Task> => post(`${task(id)}/merge`, body),
    /** Answers at once. If the branch had new commits, the task is then being tested again. */
    takeIn: (id: string): Promise<Task> => post(`${task(id)}/take-in`, {}),
    sign: (id: string, body: SignRequest): Promise<Task> => post(`${task(id)}/signature`, body),
    recordPullRequest: (id: string, body: PullRequest): Promise<Task> =>
      post(`${task(id)}/pull-request`, body),
    /** Takes a parked task over. `host` is the caller's host name. */
    attach: (id: string, host: string): Promise<Attachment> => post(`${task(id)}/attach`, { host }),
    cancel: (id: string): Promise<Task> => post(`${task(id)}/cancel`, {}),

    receipt: (id: string): Promise<Receipt> => get(`${task(id)}/receipt`),
    receiptMarkdown: async (id: string): Promise<string> =>
      (await send(connection, { path: `${task(id)}/receipt`, query: { format: "markdown" } })).text(),
    /** Here and in `diff`, `from` is another snapshot to compare with, in place of the base. */
    snapshot: (id: string, commit?: string, from?: string): Promise<Snapshot> =>
      get(`${task(id)}/snapshot`, { commit, from }),
    changes: (id: string, commit?: string, from?: string): Promise<Changes> =>
      get(`${task(id)}/changes`, { commit, from }),
    fileDiff: (id: string, query: FileQuery): Promise<FileDiff> => get(`${task(id)}/changes/file`, query),
    commentPlaces: (id: string, commit?: string): Promise<Page<CommentPlace>> =>
      get(`${task(id)}/comments`, { commit }),
    /** These three can be large, so the caller reads the body: JSON Lines, a patch, and a git bundle. */
    log: (id: string): Promise<Response> => send(connection, { path: `${task(id)}/log` }),
    diff: (id: string, commit?: string, from?: string): Promise<Response> =>
      send(connection, { path: `${task(id)}/diff`, query: { commit, from } }),
    bundle: (id: string, commit?: string): Promise<Response> =>
      send(connection, { path: `${task(id)}/bundle`, query: { commit } }),
    /** A bundle with a commit that the task builds on, for when the repository has forgotten it. */
    history: (id: string, commit: string): Promise<Response> =>
      send(connection, { path: `${task(id)}/history/${encodeURIComponent(commit)}` }),
    /** A PNG that `preview.shots` names. */
    artifact: (id: string, artifact: string): Promise<Response> =>
      send(connection, { path: `${task(id)}/artifacts/${encodeURIComponent(artifact)}` }),

    /** Replays, then follows, through lost connections, with no gap or repeat. The last frame is `end`. */
    followTask: (
      id: string,
      options: FollowOptions & { until?: "settled" | "idle" } = {},
    ): AsyncGenerator<TaskEvent | PrunedFrame | EndFrame> =>
      follow(connection, { path: `${task(id)}/events`, query: { until: options.until } }, options),
    /** The lifecycle events of all tasks. Here `seq` counts across tasks, and `taskSeq` within one. */
    followAll: (options: FollowOptions = {}): AsyncGenerator<LifecycleEvent & { taskSeq: number }> =>
      follow(connection, { path: "/v1/events" }, options),
  };
}
