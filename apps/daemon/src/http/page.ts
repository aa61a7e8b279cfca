import { readdir, readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { pageFolder } from "../assets.ts";
import type { App } from "./app.ts";

/** Every path that the page's own router knows. */
const screens = [
  "/",
  "/new",
  "/backlog",
  "/stats",
  "/tasks/*",
  "/projects",
  "/projects/*",
  "/accounts",
  "/workers",
  "/tokens",
];

const types: Record<string, string> = {
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

const policy = [
  "default-src 'none'",
  ...["script-src", "style-src", "connect-src", "form-action"].map((kind) => `${kind} 'self'`),
  "img-src 'self' blob:",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

/**
 * The page holds no data, so it needs no token. Only the files of the build have routes.
 * They are read now, so that an upgrade under a running daemon cannot mix two builds.
 */
export async function pageRoutes(app: App): Promise<void> {
  const options = { config: { isPublic: true }, schema: { hide: true } };
  const read = (file: string): Promise<Buffer> => readFile(join(pageFolder, file));
  const [index, icon] = await Promise.all([read("index.html"), read("icon.svg")]);

  for (const path of screens) {
    app.get(path, options, (_request, reply) =>
      reply
        .type("text/html; charset=utf-8")
        .header("content-security-policy", policy)
        .header("referrer-policy", "no-referrer")
        .send(index),
    );
  }
  app.get("/icon.svg", options, (_request, reply) => reply.type("image/svg+xml").send(icon));

  for (const name of (await readdir(join(pageFolder, "assets"))).filter((asset) => !asset.endsWith(".gz"))) {
    const gzipped = await read(`assets/${name}.gz`);
    app.get(`/assets/${name}`, options, ({ headers }, reply) => {
      reply.type(types[extname(name)] ?? "application/octet-stream");
      reply.header("cache-control", "public, max-age=31536000, immutable").header("vary", "accept-encoding");
      if (!/\bgzip\b/.test(String(headers["accept-encoding"]))) return reply.send(gunzipSync(gzipped));
      return reply.header("content-encoding", "gzip").send(gzipped);
    });
  }
}
