import type { Client } from "@shonin/client/client";
import type { Page, Project } from "@shonin/core/api/responses";

/** The oldest project of this repository. */
export async function findProject(client: Client, repo: string): Promise<Project | null> {
  return (await client.listProjects({ repo, limit: 1 })).items[0] ?? null;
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
