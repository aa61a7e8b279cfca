import { emptySchema, signInSchema } from "@shonin/core/api/requests";
import { callerSchema, signInLinkSchema } from "@shonin/core/api/responses";
import { sessionKeyHeader } from "@shonin/core/api/session";
import type { FastifyReply } from "fastify";
import { z } from "zod";
import type { Runtime } from "../../runtime.ts";
import { closeSession, lifetimeSeconds, openSession } from "../../store/sessions.ts";
import { findCaller, newToken } from "../../store/tokens.ts";
import { readSession, setSessionCookie } from "../access/cookie.ts";
import type { App } from "../app.ts";
import { HttpProblem } from "../problems.ts";

const linkQuery = z.object({
  code: z.string().max(200),
  to: z
    .string()
    .regex(/^(\/[\w-]+)*\/?$/)
    .default("/"),
});

/** How a browser gets a cookie in place of a token. */
export function sessionRoutes(app: App, { db, env }: Runtime): void {
  const config = { isPublic: true };

  /** Sets the cookie, and gives the key that must come with it. */
  async function signIn(reply: FastifyReply, tokenId: string): Promise<string> {
    const [cookie, key] = [newToken(), newToken()];
    await openSession(db, tokenId, "cookie", `${cookie}.${key}`);
    setSessionCookie(reply, cookie, env.SHONIN_PUBLIC_URL);
    return key;
  }

  app.post(
    "/v1/session/links",
    {
      config: { role: "viewer" },
      schema: {
        summary: "Make a link that signs a browser in, once",
        body: emptySchema,
        response: { 201: signInLinkSchema },
      },
    },
    async ({ caller }, reply) => {
      const code = newToken();
      await openSession(db, caller.id, "link", code);
      return reply.code(201).send({ path: `/sign-in?code=${code}`, expiresInSeconds: lifetimeSeconds.link });
    },
  );

  app.get(
    "/sign-in",
    {
      config,
      exposeHeadRoute: false,
      schema: { summary: "Trade a link for a cookie", querystring: linkQuery },
    },
    async ({ query }, reply) => {
      const tokenId = await closeSession(db, query.code, "link");
      if (tokenId === undefined) return reply.redirect("/?link=expired", 303);
      // A browser sends a fragment to no server.
      return reply.redirect(`${query.to || "/"}#key=${await signIn(reply, tokenId)}`, 303);
    },
  );

  app.post(
    "/sign-in",
    {
      config,
      schema: { summary: "Trade a token for a cookie", body: signInSchema, response: { 200: callerSchema } },
    },
    async ({ body }, reply) => {
      const caller = await findCaller(db, body.token.trim());
      if (!caller) {
        app.limits.countFailure(reply);
        throw new HttpProblem(401, "That token is not valid. Ask an admin for one, or run `shonin open`.");
      }
      app.limits.countRequest(reply, caller.id);
      reply.header(sessionKeyHeader, await signIn(reply, caller.id));
      return caller;
    },
  );

  // A browser logs every 401 as an error, and a page that is signed out has made none.
  app.get(
    "/v1/session",
    {
      config: { isOptional: true },
      schema: { summary: "Who is calling, or null", response: { 200: callerSchema.nullable() } },
    },
    ({ caller }) => caller ?? null,
  );

  app.delete(
    "/v1/session",
    { config: { role: "viewer" }, schema: { summary: "Sign this browser out" } },
    async (request, reply) => {
      await closeSession(db, readSession(request) ?? "", "cookie");
      setSessionCookie(reply, null, env.SHONIN_PUBLIC_URL);
      return reply.code(204).send();
    },
  );
}
