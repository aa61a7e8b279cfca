import { type Client, createClient } from "@shonin/client/client";
import { UnreachableError } from "@shonin/client/request";
import { plural } from "@shonin/core/text/plural";
import { shoninHome } from "@shonin/host/home";
import { learnCaller } from "../caller.ts";
import { isInsideStep } from "../step.ts";
import { say, warn } from "../terminal/output.ts";
import { dim } from "../terminal/style.ts";
import { version } from "../version.ts";
import { findDaemon, type LocalDaemon } from "./find.ts";
import { httpFetch } from "./http-fetch.ts";
import type { Launch } from "./launch.ts";
import { readLogin, serverUrl } from "./login.ts";
import { ensureDaemon } from "./start.ts";
import { stopDaemon } from "./stop.ts";

export type Daemon = { client: Client; url: string; isLocal: boolean };

/** The daemon that SHONIN_URL names, or that of `shonin login`, or else the local one, which is started if need be. */
export async function connect(): Promise<Daemon> {
  const home = shoninHome(process.env);
  const { SHONIN_URL: url, SHONIN_TOKEN: token } = process.env;
  const login = url && token ? null : await readLogin(home);
  if (url) return connectTo(url, token || (login?.url === serverUrl(url) ? login?.token : undefined), home);
  if (login) return connectTo(login.url, token || login.token, home);

  const client = localClient(home, token);
  let daemon = await ensureDaemon(home, () => launch(home));
  if (daemon.version !== version && !isInsideStep()) daemon = await replaceIfIdle(home, daemon, client);
  if (token) await learnCaller(client);
  return { client, url: daemon.url, isLocal: true };
}

/** It looks the daemon up for each request, so a stream finds one that came back on another port. */
export function localClient(home: string, token?: string): Client {
  let daemon: LocalDaemon | null = null;
  return createClient({
    fetch: httpFetch,
    async url() {
      daemon = await findDaemon(home);
      if (!daemon) throw new UnreachableError("The daemon has stopped. Any shonin command starts it again.");
      return daemon.url;
    },
    get token() {
      return token || daemon?.token;
    },
  });
}

async function connectTo(url: string, token: string | undefined, home: string): Promise<Daemon> {
  if (serverUrl(url) === null) {
    throw new Error(`SHONIN_URL must be an address such as https://shonin.example.com; got "${url}".`);
  }
  const isLocal = (await findDaemon(home))?.url === url.replace(/\/+$/, "");
  if (!isLocal && !token) {
    throw new Error(
      `SHONIN_URL names ${url}, which is not the local daemon. Set SHONIN_TOKEN to a token of that daemon, run \`shonin login ${url}\`, or unset SHONIN_URL.`,
    );
  }
  const client = isLocal ? localClient(home, token) : createClient({ url, token, fetch: httpFetch });
  if (token) await learnCaller(client);
  return { client, url, isLocal };
}

async function replaceIfIdle(home: string, daemon: LocalDaemon, client: Client): Promise<LocalDaemon> {
  const versions = `The daemon is version ${daemon.version}, and this command is ${version}.`;
  // No answer means that another command is replacing it already.
  const status = await client.status().catch((error: unknown) => {
    if (error instanceof UnreachableError) return null;
    throw error;
  });
  if (status && status.busyTasks > 0) {
    warn(
      `${versions} It is busy with ${plural(status.busyTasks, "task")}, so it is left running. \`shonin stop\` ends it, and the tasks resume under the next one.`,
    );
    return daemon;
  }
  if (status) {
    say(dim(`${versions} Restarting it.`));
    await stopDaemon(home, daemon.pid);
  }
  return ensureDaemon(home, () => launch(home));
}

async function launch(home: string): Promise<Launch> {
  if (process.env.SHONIN_DATABASE_URL)
    warn("Starting a daemon whose worker takes tasks from SHONIN_DATABASE_URL. `shonin stop` ends it.");
  else if (process.stderr.isTTY) say(dim("Starting the daemon. `shonin stop` ends it."));
  const { launchDaemon } = await import("./launch.ts");
  return launchDaemon(home, process.env);
}
