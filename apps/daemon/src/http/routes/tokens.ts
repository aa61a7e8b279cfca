import { idSchema } from "@shonin/core/api/requests";
import { pageOf } from "@shonin/core/api/responses";
import { type CreateToken, createTokenSchema, issuedTokenSchema, tokenSchema } from "@shonin/core/api/tokens";
import { parseLifetime } from "@shonin/core/people/lifetime";
import type { Runtime } from "../../runtime.ts";
import { issueToken, listTokens, revokeToken } from "../../store/tokens.ts";
import type { App } from "../app.ts";
import { HttpProblem } from "../problems.ts";

export function tokenRoutes(app: App, { db, env }: Runtime): void {
  const config = { role: "admin" } as const;

  app.post(
    "/v1/tokens",
    {
      config,
      schema: { summary: "Create a token", body: createTokenSchema, response: { 201: issuedTokenSchema } },
    },
    async ({ body, caller }, reply) => {
      const { name, role, email, fullName } = body;
      const facts = { name, role, email, fullName, expiresAt: expiryOf(body), createdBy: caller.name };
      return reply
        .code(201)
        .send({ ...(await issueToken(db, facts)), publicUrl: env.SHONIN_PUBLIC_URL || null });
    },
  );

  app.get(
    "/v1/tokens",
    { config, schema: { summary: "List tokens, oldest first", response: { 200: pageOf(tokenSchema) } } },
    async () => ({ items: await listTokens(db), next: null }),
  );

  app.delete(
    "/v1/tokens/:id",
    {
      config,
      schema: {
        summary: "Revoke a token, with its cookies and streams",
        params: idSchema,
        response: { 200: tokenSchema },
      },
    },
    ({ params, caller }) => revokeToken(db, params.id, caller.name),
  );
}

function expiryOf({ expiresAt, expiresIn }: CreateToken): Date | null {
  if (expiresIn !== undefined) return new Date(Date.now() + (parseLifetime(expiresIn) ?? 0));
  if (expiresAt === undefined) return null;
  if (Date.parse(expiresAt) > Date.now()) return new Date(expiresAt);
  throw new HttpProblem(400, `expiresAt must be in the future; got "${expiresAt}".`);
}
