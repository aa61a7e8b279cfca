import type { FastifyReply, FastifyRequest } from "fastify";
import { lifetimeSeconds } from "../../store/sessions.ts";

export function readSessionCookie(request: FastifyRequest): string | undefined {
  const prefix = `${nameFor(request)}=`;
  const pairs = request.headers.cookie?.split(/; */) ?? [];
  return pairs.find((pair) => pair.startsWith(prefix))?.slice(prefix.length);
}

/** A null secret clears the cookie. */
export function setSessionCookie(
  reply: FastifyReply,
  secret: string | null,
  publicUrl: string | undefined,
): void {
  const { request } = reply;
  const isSecure = publicUrl?.startsWith("https:") && new URL(publicUrl).hostname === request.hostname;
  const maxAge = secret === null ? 0 : lifetimeSeconds.cookie;
  const parts = [
    `${nameFor(request)}=${secret ?? ""}`,
    `Max-Age=${maxAge}`,
    "Path=/v1",
    "HttpOnly",
    "SameSite=Strict",
  ];
  reply.header("set-cookie", [...parts, ...(isSecure ? ["Secure"] : [])].join("; "));
}

/** Browsers share cookies between the ports of a host, and two daemons may run on one. */
function nameFor({ port }: FastifyRequest): string {
  return port ? `shonin-${port}` : "shonin";
}
