import { type Person, type Role, whyNotRole } from "@shonin/core/people/roles";
import type { FastifyContextConfig } from "fastify";
import { HttpProblem } from "../problems.ts";

/** A route that changes something and forgets to name a role is for admins alone. */
export function roleOfRoute(method: string, { role }: FastifyContextConfig = {}): Role {
  return role ?? (method === "GET" || method === "HEAD" ? "viewer" : "admin");
}

export function requireRole(person: Person, role: Role, action: string): void {
  forbid(whyNotRole(person, role, action));
}

/** Takes the answer of one of core's `whyNot…` rules. */
export function forbid(reason: string | null): void {
  if (reason !== null) throw new HttpProblem(403, reason);
}
