import type { Client } from "@shonin/client/client";
import type { Page, Project } from "@shonin/core/api/responses";
import { isSameRepository } from "@shonin/core/project/same-repository";
import { shellLine } from "@shonin/core/text/shell-word";
import type { Daemon } from "../daemon/connect.ts";
import { findMoved } from "./moved.ts";
import { listRemotes } from "./remotes.ts";

/** The oldest project of this checkout. A server elsewhere knows it by a remote, and is told no path. */
export async function findProject({ client, isLocal }: Daemon, root: string): Promise<Project | null> {
  if (isLocal) return (await client.listProjects({ repo: root, limit: 1 })).items[0] ?? null;
  const [projects, remotes] = await Promise.all([allProjects(client), listRemotes(root)]);
  const addresses = [...remotes.map(({ url }) => url), root];
  return addresses.flatMap((url) => projects.filter(({ repo }) => isSameRepository(repo, url)))[0] ?? null;
}

/** Only the local daemon is given a project that it lacks. */
export async function ensureProject(daemon: Daemon, root: string): Promise<Project> {
  const project = await findProject(daemon, root);
  if (project) return project;
  if (daemon.isLocal) {
    await refuseMoved(daemon, root);
    return daemon.client.createProject({ repo: root });
  }
  throw new Error(
    `No project on ${daemon.url} has a git remote of ${root} as its repository. Name one with --project (\`shonin project list\`), or have an admin run \`shonin project add GIT_URL\`.`,
  );
}

/** A second project would lack the first one's tasks, settings and secrets. */
export async function refuseMoved({ client }: Daemon, root: string): Promise<void> {
  const [moved] = await findMoved(client, await allProjects(client), root);
  if (!moved) return;
  throw new Error(
    [
      `This looks like project ${moved.name}, whose folder ${moved.repo} is gone.`,
      `If it has moved here: ${shellLine(["shonin", "project", "set", "--project", moved.id, "--repo", root])}`,
      `For a new project:    ${shellLine(["shonin", "project", "add", root])}`,
    ].join("\n"),
  );
}

export async function projectNames(client: Client): Promise<Map<string, string>> {
  return new Map((await allProjects(client)).map(({ id, name }) => [id, name]));
}

export async function allProjects(client: Client): Promise<Project[]> {
  const projects: Project[] = [];
  let page: Page<Project> | undefined;
  do {
    page = await client.listProjects({ limit: 200, cursor: page?.next ?? undefined });
    projects.push(...page.items);
  } while (page.next !== null);
  return projects;
}
