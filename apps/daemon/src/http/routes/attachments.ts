import { attachedFileSchema } from "@shonin/core/api/collaboration";
import { maxAttachmentBytes } from "@shonin/core/api/limits";
import { idSchema, uploadQuerySchema } from "@shonin/core/api/requests";
import type { Runtime } from "../../runtime.ts";
import { readAttachment, saveAttachment } from "../../store/attachments.ts";
import { NotFound } from "../../store/errors.ts";
import { findTask } from "../../store/tasks.ts";
import type { App } from "../app.ts";
import { content } from "../openapi.ts";
import { HttpProblem } from "../problems.ts";

const bytesType = "application/octet-stream";

export function attachmentRoutes(app: App, { db }: Runtime): void {
  // In a scope of its own, so that every other route still takes only JSON.
  app.register(async (scope: App) => {
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser(bytesType, { parseAs: "buffer" }, (_request, body, done) => done(null, body));
    scope.addContentTypeParser("*", (_request, _body, done) =>
      done(new HttpProblem(415, `Send the file as the body, with "Content-Type: ${bytesType}".`)),
    );
    scope.post(
      "/v1/attachments",
      {
        config: { role: "member" },
        bodyLimit: maxAttachmentBytes,
        schema: {
          summary: "Upload the body as a file, for a task or a reply to name",
          querystring: uploadQuerySchema,
          response: { 201: attachedFileSchema },
        },
      },
      async ({ body, query: { name } }, reply) => {
        if (!Buffer.isBuffer(body) || body.length === 0) throw new HttpProblem(400, `${name} is empty.`);
        return reply.code(201).send(await saveAttachment(db, name.toWellFormed(), body));
      },
    );
  });

  app.get(
    "/v1/tasks/:id/attachments/:attachment",
    {
      schema: {
        summary: "A file that was attached to the task",
        params: idSchema.extend({ attachment: idSchema.shape.id }),
        response: { 200: content(bytesType, "A picture has its own type.") },
      },
    },
    async ({ params }, reply) => {
      const task = await findTask(db, params.id);
      const file = task.attachments.find(({ id }) => id === params.attachment);
      if (!file) throw new NotFound(`Task ${task.id} has no attachment "${params.attachment}".`);
      return reply
        .type(file.type)
        .header("content-disposition", "attachment")
        .send(await readAttachment(db, file.id));
    },
  );
}
