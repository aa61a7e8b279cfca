import { createRateLimit } from "@shonin/core/people/rate";
import type { FastifyReply } from "fastify";
import { HttpProblem } from "../problems.ts";

/** Each throws a 429 when it is over its limit. The counts are this process's own. */
export type Limits = {
  countRequest(reply: FastifyReply, tokenId: string): void;
  /** Only failures count, so a stranger behind the same proxy cannot lock out a valid token. */
  countFailure(reply: FastifyReply): void;
};

export function createLimits(env: NodeJS.ProcessEnv): Limits {
  const text = env.SHONIN_RATE_LIMIT || "200";
  if (!/^\d{1,9}$/.test(text))
    throw new Error(`SHONIN_RATE_LIMIT must be a number of requests a second, or 0 for none; got "${text}".`);
  const perSecond = Number(text);
  const requests = createRateLimit(perSecond);
  const failures = createRateLimit(perSecond);

  return {
    countRequest(reply, tokenId) {
      if (requests.admit(tokenId, performance.now())) return;
      refuse(reply, `This token is over the limit of ${perSecond} requests a second (SHONIN_RATE_LIMIT).`);
    },
    countFailure(reply) {
      if (failures.admit(reply.request.ip, performance.now())) return;
      refuse(reply, `This address is over the limit of ${perSecond} invalid tokens a second.`);
    },
  };
}

function refuse(reply: FastifyReply, cause: string): never {
  reply.header("retry-after", "1");
  throw new HttpProblem(429, `${cause} Wait a second, and try again.`);
}
