import { isIP } from "node:net";
import { hostname } from "node:os";
import { sessionEndings } from "@shonin/core/api/session";
import type { FastifyRequest } from "fastify";
import type { Runtime } from "../../runtime.ts";
import { findSessionCaller, findSessionEnding } from "../../store/sessions.ts";
import { findCaller, recordUse } from "../../store/tokens.ts";
import type { App } from "../app.ts";
import { HttpProblem } from "../problems.ts";
import { readSession } from "./cookie.ts";
import { createLimits } from "./rate-limit.ts";
import { closeOnRevocation } from "./revocation.ts";
import { requireRole, roleOfRoute } from "./roles.ts";

const noteUseEveryMs = 60_000;
const loopbackNames = ["localhost", "127.0.0.1", "[::1]"];

/** A page in the user's browser can reach loopback too, so being local proves nothing. */
export function guardAccess(app: App, runtime: Runtime, boundHost: string): void {
  const { db, env } = runtime;
  const publicUrl = env.SHONIN_PUBLIC_URL ? parseUrl(env.SHONIN_PUBLIC_URL) : undefined;
  if (publicUrl === null)
    throw new Error('SHONIN_PUBLIC_URL must be a URL such as "https://shonin.example.com".');
  const isExposed = !loopbackNames.includes(boundHost) && boundHost !== "::1";

  function isOurName(name: string): boolean {
    if (loopbackNames.includes(name) || name === publicUrl?.hostname) return true;
    // An address, unlike a name, cannot be rebound to us by someone else's DNS.
    return (
      isExposed && (name === boundHost || name === hostname() || isIP(name.replace(/^\[|\]$/g, "")) !== 0)
    );
  }

  function checkHostAndOrigin({ headers: { host = "", origin } }: FastifyRequest): void {
    const asked = parseUrl(`http://${host}`);
    if (!asked || !isOurName(asked.hostname)) {
      throw new HttpProblem(
        403,
        `This daemon does not answer to the Host "${host}". Set SHONIN_PUBLIC_URL to allow it.`,
      );
    }
    if (origin !== undefined && origin !== asked.origin && origin !== publicUrl?.origin) {
      throw new HttpProblem(
        403,
        `Requests from the Origin "${origin}" are refused. Call the API from outside a browser.`,
      );
    }
  }

  const notedAt = new Map<string, number>();
  function noteUse(token: string): void {
    if (Date.now() - (notedAt.get(token) ?? 0) < noteUseEveryMs) return;
    notedAt.set(token, Date.now());
    // A read must be answered though nothing can be written, as on a full disk.
    recordUse(db, token).catch(() => {});
  }

  app.decorate("limits", createLimits(env));
  app.decorateRequest("caller");
  app.addHook("onRequest", async (request, reply) => {
    reply.header("x-content-type-options", "nosniff").header("cache-control", "no-store");
    checkHostAndOrigin(request);
    const { config } = request.routeOptions;
    if (config.isPublic) return;

    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
    const secret = readSession(request);
    const caller = token ? await findCaller(db, token) : secret && (await findSessionCaller(db, secret));
    if (!caller) {
      if (token || secret) app.limits.countFailure(reply);
      if (config.isOptional) return;
      reply.header("www-authenticate", "Bearer");
      const ending = !token && secret && (await findSessionEnding(db, secret));
      if (ending) throw new HttpProblem(401, sessionEndings[ending]);
      const cause =
        token === undefined
          ? "This needs a token"
          : "That token is not valid: it is unknown, expired or revoked";
      throw new HttpProblem(
        401,
        `${cause}. Send "Authorization: Bearer TOKEN"; an admin makes one with \`shonin token create\`, and the first is in $SHONIN_HOME/token.`,
      );
    }
    request.caller = caller;
    app.limits.countRequest(reply, caller.id);
    noteUse(caller.id);
    if (!request.is404) requireRole(caller, roleOfRoute(request.method, config), "This");
  });
  closeOnRevocation(app, runtime);
}

function parseUrl(text: string): URL | null {
  return URL.canParse(text) ? new URL(text) : null;
}
