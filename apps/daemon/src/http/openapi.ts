import swagger from "@fastify/swagger";
import { problemSchema } from "@shonin/core/api/responses";
import { jsonSchemaTransform, jsonSchemaTransformObject } from "fastify-type-provider-zod";
import { z } from "zod";
import { version } from "../../../../package.json";
import type { App } from "./app.ts";

/** A response that is not JSON. For a stream or JSON Lines, `schema` describes one item. */
export function content(mediaType: string, description: string, schema: z.ZodType = z.string()): object {
  return { description, content: { [mediaType]: { schema } } };
}

/** Serves the OpenAPI document, made from the schemas of the routes that are added after this. */
export async function describeRoutes(app: App): Promise<void> {
  const problem = content("application/problem+json", "What went wrong, and the fix.", problemSchema);
  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "shonin", version },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      security: [{ token: [] }],
    },
    transform: (document) => {
      const { schema, route } = document;
      const response = { ...(schema.response as object), default: problem };
      const security = route.config?.isPublic ? { security: [] } : {};
      return jsonSchemaTransform({ ...document, schema: { ...schema, ...security, response } });
    },
    transformObject: jsonSchemaTransformObject,
  });
  app.get("/openapi.json", { config: { isPublic: true }, schema: { summary: "This document" } }, () =>
    app.swagger(),
  );
}
