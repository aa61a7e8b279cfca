import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { execa } from "execa";
import { onTestFinished, vi } from "vitest";

/** Serves the repositories in `root` on loopback, through git's own back end, with one Git LFS store. */
export async function startGitHost(root: string) {
  const objects = new Map<string, Buffer>();
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    const { pathname, search } = new URL(request.url ?? "", url);
    const body = await buffer(request);
    requests.push(pathname);
    if (pathname.endsWith("/objects/batch")) {
      const batch: { operation: string; objects: { oid: string }[] } = JSON.parse(body.toString());
      const answers = batch.objects.map((object) =>
        batch.operation === "download" && !objects.has(object.oid)
          ? { ...object, error: { code: 404, message: "No such object" } }
          : { ...object, actions: { [batch.operation]: { href: `${url}/lfs/${object.oid}` } } },
      );
      response.setHeader("content-type", "application/vnd.git-lfs+json");
      return response.end(JSON.stringify({ objects: answers }));
    }
    if (pathname.startsWith("/lfs/")) {
      const oid = pathname.slice("/lfs/".length);
      if (request.method === "PUT") objects.set(oid, body);
      return response.end(request.method === "GET" ? objects.get(oid) : "");
    }
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: String(request.headers["git-protocol"] ?? ""),
      REMOTE_USER: "test",
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
    };
    const options = { env, extendEnv: false, input: body, reject: false, stripFinalNewline: false };
    const output = Buffer.from(
      (await execa("git", ["http-backend"], { ...options, encoding: "buffer" })).stdout,
    );
    const end = output.indexOf("\r\n\r\n");
    const headers = Object.fromEntries(
      output
        .toString("utf8", 0, end)
        .split("\r\n")
        .map((line) => line.split(": ")),
    );
    return response
      .writeHead(Number.parseInt(headers.Status ?? "200", 10), headers)
      .end(output.subarray(end + 4));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  onTestFinished(() => void server.close().closeAllConnections());
  vi.stubEnv("no_proxy", "127.0.0.1");
  return { url, objects, requests };
}
