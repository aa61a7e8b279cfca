import { request as httpRequest, type IncomingMessage } from "node:http";
import { json, text } from "node:stream/consumers";

/** As much of `fetch` as the client uses. Node's own takes longer to load than the rest of a `list` takes to run. */
export async function httpFetch(url: string, init: RequestInit): Promise<Response> {
  const request = url.startsWith("https:") ? (await import("node:https")).request : httpRequest;
  const headers = init.headers as Record<string, string>;
  const options = { method: init.method, headers, signal: init.signal ?? undefined, agent: false };
  const message = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, options, resolve).on("error", reject).end(init.body);
  });
  const status = message.statusCode ?? 0;
  let body: Response["body"] = null;
  const response: Pick<Response, "ok" | "status" | "json" | "text" | "body"> = {
    ok: status >= 200 && status < 300,
    status,
    json: () => json(message),
    text: () => text(message),
    get body() {
      body ??= streamOf(message);
      return body;
    },
  };
  return response as Response;
}

/** On Node 20, `Readable.toWeb` throws an uncaught error when data arrives after a cancel. */
function streamOf(message: IncomingMessage): Response["body"] {
  const chunks = message[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void message.destroy(),
  });
}
