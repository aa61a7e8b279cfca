import type { DryRun, Project } from "@shonin/core/api/responses";
import type { SettingsPatch } from "@shonin/core/project/settings";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { client } from "./client.ts";
import { readPages } from "./pages.ts";

export const projectsKey = ["projects"];
export const projectListKey = [...projectsKey, "all"];
export const dryRunsKey = [...projectsKey, "dry-run"];

export function useProjects(): UseQueryResult<Project[]> {
  return useQuery({
    queryKey: projectListKey,
    queryFn: async () =>
      (await readPages(client.listProjects)).items.toSorted((a, b) => a.name.localeCompare(b.name)),
  });
}

export function useDryRun(project: string, base?: string, settings?: SettingsPatch): UseQueryResult<DryRun> {
  return useQuery({
    queryKey: [...dryRunsKey, project, base, settings],
    queryFn: () => client.dryRun({ project, base, settings }),
  });
}

/** Two projects may share a name. The shortest end of the repository's path that differs tells them apart. */
export function projectLabel({ id, name, repo }: Project, all: Project[]): string {
  const namesakes = all.filter((other) => other.name === name && other.id !== id);
  if (namesakes.length === 0) return name;
  const parts = repo.split("/");
  const ends = parts.map((_, index) => parts.slice(-1 - index).join("/"));
  const end = ends.find((each) => !namesakes.some((other) => `/${other.repo}`.endsWith(`/${each}`)));
  return `${name} (${end ?? id.slice(0, 8)})`;
}
