import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { Caller } from "@shonin/core/api/responses";
import type { Role } from "@shonin/core/people/roles";
import type { FastifyBaseLogger, FastifyInstance } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { Limits } from "./access/rate-limit.ts";

/** Fastify, with each route's types taken from its zod schemas. */
export type App = FastifyInstance<
  Server,
  IncomingMessage,
  ServerResponse,
  FastifyBaseLogger,
  ZodTypeProvider
>;

declare module "fastify" {
  interface FastifyInstance {
    limits: Limits;
  }

  interface FastifyRequest {
    /** Set on every route that is not public. */
    caller: Caller;
  }

  interface FastifyContextConfig {
    /** A route needs a token unless it says this. */
    isPublic?: boolean;
    /** It also answers without a token, and then has no caller. */
    isOptional?: boolean;
    /** The least role that may call it. Default: viewer for GET, and admin for any other method. */
    role?: Role;
  }
}
