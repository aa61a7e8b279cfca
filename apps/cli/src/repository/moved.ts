import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Client } from "@shonin/client/client";
import type { Project } from "@shonin/core/api/responses";
import { tryGit } from "./git.ts";

/** The projects whose folder is gone, and one of whose latest tasks started from a commit that `root` has. */
export async function findMoved(client: Client, projects: Project[], root: string): Promise<Project[]> {
  const moved: Project[] = [];
  for (const project of projects.filter(({ repo }) => isAbsolute(repo) && !existsSync(repo))) {
    const { items } = await client.listTasks({ project: project.id, limit: 10 });
    const bases = items.map(({ base }) => base.commit);
    if (await tryGit(root, ["rev-list", "--no-walk", "--ignore-missing", ...bases, "--"]))
      moved.push(project);
  }
  return moved;
}
