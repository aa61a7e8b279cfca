import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@shonin/client/client";
import { shoninHome } from "@shonin/host/home";
import { connect, localClient } from "../daemon/connect.ts";
import { readLogin } from "../daemon/login.ts";
import { allProjects } from "../repository/project.ts";
import type { Candidate } from "./candidates.ts";

const patienceMs = 1000;

export function taskCandidates(): Promise<Candidate[]> {
  return ask(async (client) => {
    const { items } = await client.listTasks({ limit: 50 });
    return items.map(({ id, prompt }) => ({ value: id, description: prompt }));
  });
}

export function projectCandidates(): Promise<Candidate[]> {
  return ask(async (client) =>
    (await allProjects(client)).map(({ name, repo }) => ({ value: name, description: repo })),
  );
}

function ask(question: (client: Client) => Promise<Candidate[]>): Promise<Candidate[]> {
  return Promise.race([runningClient().then(question), sleep(patienceMs, [])]);
}

/** `connect` starts a daemon only when no server is named. */
async function runningClient(): Promise<Client> {
  const home = shoninHome(process.env);
  const isNamed = process.env.SHONIN_URL || (await readLogin(home));
  return isNamed ? (await connect()).client : localClient(home, process.env.SHONIN_TOKEN);
}
