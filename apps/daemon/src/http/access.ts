import { isIP } from "node:net";
import { hostname } from "node:os";
import type { FastifyRequest } from "fastify";
import type { Services } from "../services.ts";
import { findSessionCaller } from "../store/sessions.ts";
import { findCaller } from "../store/tokens.ts";
import type { App } from "./app.ts";
import { readSessionCookie } from "./cookie.ts";
import { HttpProblem } from "./problems.ts";

const loopbackNames = ["localhost", "127.0.0.1", "[::1]"];

/** A page in the user's browser can reach loopback too, so being local proves nothing. */
export function guardAccess(app: App, { db, env }: Services, boundHost: string): void {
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

  app.decorateRequest("caller");
  app.addHook("onRequest", async (request, reply) => {
    reply.header("x-content-type-options", "nosniff").header("cache-control", "no-store");
    checkHostAndOrigin(request);
    if (request.routeOptions.config.isPublic) return;

    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
    const secret = readSessionCookie(request);
    const caller = token ? await findCaller(db, token) : secret && (await findSessionCaller(db, secret));
    if (!caller) {
      if (request.routeOptions.config.isOptional) return;
      reply.header("www-authenticate", "Bearer");
      const cause = token === undefined ? "This needs a token" : "That token is not valid";
      throw new HttpProblem(
        401,
        `${cause}. Send "Authorization: Bearer TOKEN"; the first one is in $SHONIN_HOME/token.`,
      );
    }
    request.caller = caller;
  });
}

function parseUrl(text: string): URL | null {
  return URL.canParse(text) ? new URL(text) : null;
}
