import { STATUS_CODES } from "node:http";
import type { Problem } from "@shonin/core/api/responses";
import { withoutCredentials } from "@shonin/core/secrets/urls";
import { Refusal } from "@shonin/core/task/commands";
import { cutMiddle } from "@shonin/core/text/cut";
import { createRedactor } from "@shonin/core/text/redact";
import type { FastifyError, FastifyReply } from "fastify";
import { troubleOf } from "../database/trouble.ts";
import { GitError } from "../git/errors.ts";
import { type Logger, rootCause } from "../logger.ts";
import { ownSecrets } from "../own-secrets.ts";
import { Ambiguous, NotFound } from "../store/errors.ts";
import type { App } from "./app.ts";
import { sendLingering } from "./linger.ts";

export class HttpProblem extends Error {
  readonly statusCode: number;

  constructor(statusCode: number, detail: string) {
    super(detail);
    this.statusCode = statusCode;
  }
}

const statuses: [new (...args: never[]) => Error, number][] = [
  [NotFound, 404],
  [Ambiguous, 400],
  [Refusal, 409],
  [GitError, 422],
];

const details: Record<string, string> = {
  FST_ERR_CTP_INVALID_MEDIA_TYPE: 'The body must be JSON, sent with "Content-Type: application/json".',
};

/** Every error is an RFC 9457 problem, whose `detail` names the cause and the fix. */
export function answerWithProblems(app: App, log: Logger): void {
  const { redact } = createRedactor(ownSecrets(process.env));
  app.setNotFoundHandler((request, reply) =>
    sendProblem(reply, 404, `There is no route ${request.method} ${request.url}. /openapi.json lists them.`),
  );
  app.setErrorHandler((error: FastifyError, request, reply) => {
    if (error.validation) return sendProblem(reply, 400, describeInvalid(error));
    if (error.code === "FST_ERR_CTP_BODY_TOO_LARGE") {
      const limit = request.routeOptions.bodyLimit / 2 ** 20;
      return sendProblem(reply, 413, `The request body is over the limit of ${limit} MiB. Send less.`);
    }
    const context = { method: request.method, route: request.routeOptions.url };
    const trouble = error.statusCode ? null : troubleOf(error);
    if (trouble) {
      const status = trouble.kind === "disk_full" ? 507 : 503;
      log.error({ ...context, status }, trouble.message);
      return sendProblem(reply, status, trouble.message);
    }
    const status = statuses.find(([kind]) => error instanceof kind)?.[1] ?? error.statusCode;
    if (status !== undefined && status >= 500) log.error({ ...context, status }, error.message);
    if (status !== undefined) return sendProblem(reply, status, details[error.code] ?? error.message);
    log.error({ ...context, status: 500, err: error }, "A request failed");
    return sendProblem(
      reply,
      500,
      `The daemon failed: ${redact(rootCause(error).message)}. Its log has more.`,
    );
  });
}

export function sendProblem(reply: FastifyReply, status: number, detail: string): FastifyReply {
  const title = STATUS_CODES[status] ?? "Error";
  const problem: Problem = {
    type: "about:blank",
    title,
    status,
    detail: cutMiddle(withoutCredentials(detail), 4096),
  };
  return sendLingering(reply.code(status).type("application/problem+json"), JSON.stringify(problem));
}

function describeInvalid({ validation = [], validationContext }: FastifyError): string {
  const lines = validation.slice(0, 5).map(({ instancePath, message = "is not valid" }) => {
    const field = instancePath.split("/").at(-1) || validationContext || "";
    return message.includes(field) ? message : `${field}: ${message}`;
  });
  return lines.join("\n");
}
