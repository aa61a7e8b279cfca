import { sessionKeyHeader } from "@shonin/core/api/session";
import { parseCookie, stringifySetCookie } from "cookie";
import type { FastifyReply, FastifyRequest } from "fastify";
import { lifetimeSeconds } from "../../store/sessions.ts";

/** The session's secret, if the request has both of its halves. */
export function readSession(request: FastifyRequest): string | undefined {
  const cookie = parseCookie(request.headers.cookie ?? "")[nameFor(request)];
  const key = request.headers[sessionKeyHeader];
  return cookie && key ? `${cookie}.${key}` : undefined;
}

/** A null secret clears the cookie. */
export function setSessionCookie(
  reply: FastifyReply,
  secret: string | null,
  publicUrl: string | undefined,
): void {
  const { request } = reply;
  const isSecure = publicUrl?.startsWith("https:") && new URL(publicUrl).hostname === request.hostname;
  const cookie = stringifySetCookie({
    name: nameFor(request),
    value: secret ?? "",
    maxAge: secret === null ? 0 : lifetimeSeconds.cookie,
    path: "/v1",
    httpOnly: true,
    sameSite: "strict",
    secure: isSecure,
  });
  reply.header("set-cookie", cookie);
}

/** Browsers share cookies between the ports of a host, and two daemons may run on one. */
function nameFor({ port }: FastifyRequest): string {
  return port ? `shonin-${port}` : "shonin";
}
