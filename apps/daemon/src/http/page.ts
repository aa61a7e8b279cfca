import { readdir, readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import type { FastifyReply } from "fastify";
import { pageFolder } from "../assets.ts";
import type { App } from "./app.ts";

/** Every path that the page's own router knows. */
const screens = ["/", "/new", "/tasks/*", "/projects", "/projects/*"];

const types: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

const policy = [
  "default-src 'none'",
  ...["script-src", "style-src", "img-src", "connect-src", "form-action"].map((kind) => `${kind} 'self'`),
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** The page holds no data, so it needs no token. Only the files of the build have routes. */
export async function pageRoutes(app: App): Promise<void> {
  const options = { config: { isPublic: true }, schema: { hide: true } };
  const send = async (reply: FastifyReply, file: string, suffix = ""): Promise<FastifyReply> =>
    reply
      .type(types[extname(file)] ?? "application/octet-stream")
      .send(await readFile(join(pageFolder, file + suffix)));

  for (const path of screens) {
    app.get(path, options, (_request, reply) =>
      send(
        reply.header("content-security-policy", policy).header("referrer-policy", "no-referrer"),
        "index.html",
      ),
    );
  }
  app.get("/icon.svg", options, (_request, reply) => send(reply, "icon.svg"));

  const assets = await readdir(join(pageFolder, "assets")).catch(() => []);
  for (const name of assets.filter((asset) => !asset.endsWith(".gz"))) {
    app.get(`/assets/${name}`, options, ({ headers }, reply) => {
      reply.header("cache-control", "public, max-age=31536000, immutable").header("vary", "accept-encoding");
      if (!/\bgzip\b/.test(String(headers["accept-encoding"]))) return send(reply, `assets/${name}`);
      return send(reply.header("content-encoding", "gzip"), `assets/${name}`, ".gz");
    });
  }
}
