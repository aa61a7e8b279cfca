import type { Problem } from "@shonin/core/api/responses";
import retry from "p-retry";

export type Connection = {
  /** A function is asked before each request, so that a stream can find a daemon that came back on another port. */
  url: string | (() => string | Promise<string>);
  token?: string;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
};

export type Request = {
  method?: "GET" | "POST" | "PATCH" | "DELETE";
  path: string;
  query?: Record<string, string | number | undefined>;
  body?: object;
  /** In place of `body`. */
  bytes?: Uint8Array<ArrayBuffer>;
  headers?: Record<string, string>;
  signal?: AbortSignal;
};

/** The daemon answered, and refused. The message is its problem's `detail`. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, detail: string) {
    super(detail);
    this.status = status;
  }
}

/** No answer came. */
export class UnreachableError extends Error {}

/** A request over the rate limit was not acted on, so any method is safe to send again. */
export function send(connection: Connection, request: Request): Promise<Response> {
  return retry(() => sendOnce(connection, request), {
    retries: 4,
    shouldRetry: ({ error }) => error instanceof ApiError && error.status === 429,
    // The daemon counts by the second. The spread keeps a burst from coming back as one.
    minTimeout: 1000,
    factor: 1,
    randomize: true,
  });
}

async function sendOnce(connection: Connection, request: Request): Promise<Response> {
  const { method = "GET", body, bytes, signal } = request;
  const origin = typeof connection.url === "string" ? connection.url : await connection.url();
  const headers = {
    ...(connection.token && { authorization: `Bearer ${connection.token}` }),
    ...(body && { "content-type": "application/json" }),
    ...(bytes && { "content-type": "application/octet-stream" }),
    ...request.headers,
  };
  const url = origin.replace(/\/+$/, "") + request.path + queryString(request.query);

  const response = await (connection.fetch ?? fetch)(url, {
    method,
    headers,
    body: bytes ?? (body && JSON.stringify(body)),
    signal,
  }).catch((cause: unknown) => {
    signal?.throwIfAborted();
    throw new UnreachableError(`No daemon answers at ${origin}.`, { cause });
  });
  if (response.ok) return response;

  const problem: Partial<Problem> | null = await response.json().catch(() => null);
  throw new ApiError(
    response.status,
    problem?.detail ?? `${origin} answered ${response.status}, and not as shonin does.`,
  );
}

function queryString(query: Request["query"] = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return given.length === 0
    ? ""
    : `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}
