import { idSchema } from "@shonin/core/api/requests";
import type { Runtime } from "../../runtime.ts";
import { readArtifact } from "../../store/artifacts.ts";
import { findTask } from "../../store/tasks.ts";
import type { App } from "../app.ts";
import { content } from "../openapi.ts";

const type = "image/png";

export function artifactRoutes(app: App, { db }: Runtime): void {
  app.get(
    "/v1/tasks/:id/artifacts/:artifact",
    {
      schema: {
        summary: "A picture of the task's preview",
        params: idSchema.extend({ artifact: idSchema.shape.id }),
        response: { 200: content(type, "Its id is its hash, so it never changes.") },
      },
    },
    async ({ params }, reply) => {
      const { id } = await findTask(db, params.id);
      const picture = await readArtifact(db, id, params.artifact);
      return reply.type(type).header("cache-control", "private, max-age=86400, immutable").send(picture);
    },
  );
}
