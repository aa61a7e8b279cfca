import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@shonin/client/client";
import { describeAccount } from "@shonin/core/accounts/wording";
import { listAttempts } from "@shonin/core/task/attempts";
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

export function snapshotCandidates(id: string): Promise<Candidate[]> {
  return ask(async (client) =>
    listAttempts(await client.getTask(id)).map(({ commit, title, result }) => ({
      value: commit.slice(0, 7),
      description: `${title}, ${result}`,
    })),
  );
}

export function projectCandidates(typed: string): Promise<Candidate[]> {
  return ask(async (client) =>
    byNameOrId(
      (await allProjects(client)).map(({ id, name, repo }) => ({ id, name, description: repo })),
      typed,
    ),
  );
}

export function accountCandidates(typed: string): Promise<Candidate[]> {
  return ask(async (client) => {
    const { items } = await client.listAccounts();
    const named = items.flatMap((account) =>
      account.id === null
        ? []
        : { id: account.id, name: account.label, description: describeAccount(account) },
    );
    return byNameOrId(named, typed);
  });
}

export function tokenCandidates(): Promise<Candidate[]> {
  return ask(async (client) =>
    (await client.listTokens()).items
      .filter(({ state }) => state === "live")
      .map(({ id, name, role, createdAt }) => ({
        value: id,
        description: `${name}, ${role}, made ${createdAt.slice(0, 10)}`,
      })),
  );
}

export function webhookCandidates(): Promise<Candidate[]> {
  return ask(async (client) =>
    (await client.listWebhooks()).items.map(({ id, url }) => ({ value: id, description: url })),
  );
}

/** The id stands in for a name that several have, and for one that is not what is being typed. */
function byNameOrId(all: { id: string; name: string; description: string }[], typed: string): Candidate[] {
  const isNameTyped = all.some(({ name }) => name.startsWith(typed));
  return all.map(({ id, name, description }) => {
    const isShared = all.some((other) => other.name === name && other.id !== id);
    return { value: isNameTyped && !isShared ? name : id, description };
  });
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
