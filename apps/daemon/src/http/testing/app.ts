import { mkdtempSync, readFileSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createClient } from "@shonin/client/client";
import { ensureAdminToken } from "../../admin-token.ts";
import { removeTree } from "../../git/disk.ts";
import { startParts } from "../../lifetime.ts";
import { openRuntime } from "../../runtime.ts";
import { createApp } from "../server.ts";

/** The routes on an embedded database, in this process. No port is opened, and no worker takes their tasks. */
export function openApp(moreEnv = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "shonin-app-")));
  const home = join(folder, "state");
  return startParts(home, async (log, defer) => {
    defer(() => removeTree(folder));
    const runtime = await openRuntime({ home, disk: home, env: { HOME: folder, ...moreEnv }, log }, defer);
    await ensureAdminToken(runtime);
    const app = await createApp(runtime, { host: "127.0.0.1", containment: null });
    defer(() => app.close());
    const token = readFileSync(join(home, "token"), "utf8").trim();

    async function fetch(url, { method, headers, body }) {
      const answer = await app.inject({ url, method, headers, body });
      return new Response(answer.body || null, { status: answer.statusCode, headers: answer.headers });
    }

    return {
      folder,
      home,
      db: runtime.db,
      client: createClient({ url: "http://localhost", token, fetch }),
      clientOf: (other) => createClient({ url: "http://localhost", token: other, fetch }),
      /** As the admin. A header that is given as null is left out. */
      inject(method, url, { headers, ...more } = {}) {
        const all = Object.entries({ authorization: `Bearer ${token}`, ...headers });
        return app.inject({
          method,
          url,
          headers: Object.fromEntries(all.filter(([, value]) => value)),
          ...more,
        });
      },
    };
  });
}
