import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { send } from "@shonin/client/request";
import { daemonPid, findDaemon, type LocalDaemon } from "./find.ts";
import { httpFetch } from "./http-fetch.ts";
import type { Launch } from "./launch.ts";

const patienceMs = 60_000;
const pollMs = 25;

/** The daemon of `home`, started if need be. Where two commands each start one, the lock keeps one and both use it. */
export async function ensureDaemon(home: string, launch: () => Promise<Launch>): Promise<LocalDaemon> {
  const deadline = Date.now() + patienceMs;
  let ours: Launch | undefined;
  while (true) {
    const daemon = await findDaemon(home);
    if (daemon && (await answers(daemon))) return daemon;

    const holder = await daemonPid(home);
    if (holder === null) {
      ours ??= await launch();
      const failure = await ours.failure();
      if (failure !== null) throw new Error(`The daemon could not start. ${failure}`);
    }
    if (Date.now() > deadline) {
      throw new Error(
        `The daemon has not answered for ${patienceMs / 1000} s. See ${join(home, "daemon.log")}, or run \`shonin stop\` and try again.`,
      );
    }
    await sleep(pollMs);
  }
}

function answers({ url }: LocalDaemon): Promise<boolean> {
  return send({ url, fetch: httpFetch }, { path: "/healthz", signal: AbortSignal.timeout(5000) })
    .then((response) => response.json())
    .then(
      () => true,
      () => false,
    );
}
