import { z } from "zod";
import { parseLifetime } from "../people/lifetime.ts";
import { roles } from "../people/roles.ts";
import { authorSchema, emailSchema } from "./commit.ts";

const roleSchema = z.enum(roles, { error: `role must be one of ${roles.join(", ")}` });

export const createTokenSchema = z
  .strictObject({
    name: z
      .string({ error: "name must be text" })
      .regex(
        /^[a-z0-9][a-z0-9._@+-]{0,63}$/,
        "name must be up to 64 lower-case letters, digits and . _ @ + -",
      )
      .describe("The person. Tokens that share a name own the same tasks."),
    role: roleSchema,
    email: emailSchema.optional().describe("For the author of the commits of this token's tasks."),
    fullName: z
      .string({ error: "fullName must be text" })
      .refine(
        (text) => authorSchema.shape.name.safeParse(text).success,
        "fullName must be one line of up to 200 characters, with no < or >",
      )
      .optional()
      .describe("The author's name."),
    expiresAt: z.iso
      .datetime({ offset: true, error: 'expiresAt must be a time such as "2030-01-31T00:00:00Z"' })
      .optional(),
    expiresIn: z
      .string()
      .refine((text) => parseLifetime(text) !== null, 'expiresIn must be a duration such as "30d" or "12h"')
      .optional(),
  })
  .refine((body) => !(body.expiresAt && body.expiresIn), "Send expiresAt or expiresIn in the body, not both");

export const tokenSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    email: z.string().nullable(),
    fullName: z.string().nullable(),
    role: roleSchema,
    state: z.enum(["live", "expired", "revoked"]),
    createdAt: z.iso.datetime(),
    createdBy: z.string().nullable().describe("Null for the token in a server's $SHONIN_HOME/token."),
    lastUsedAt: z.iso.datetime().nullable().describe("To the minute."),
    expiresAt: z.iso.datetime().nullable(),
    revokedAt: z.iso.datetime().nullable(),
    revokedBy: z.string().nullable(),
  })
  .meta({ id: "Token" });

export const issuedTokenSchema = tokenSchema.extend({
  token: z.string().describe("The secret. It is stored as a hash, and never shown again."),
  publicUrl: z.string().nullable().describe("Where its holder logs in: the server's SHONIN_PUBLIC_URL."),
});

export type CreateToken = z.infer<typeof createTokenSchema>;
export type Token = z.infer<typeof tokenSchema>;
export type IssuedToken = z.infer<typeof issuedTokenSchema>;
