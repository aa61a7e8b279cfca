import type { Project } from "@shonin/core/api/responses";
import { useQuery } from "@tanstack/react-query";
import { client } from "./client.ts";
import { projectsKey, useProjects } from "./projects.ts";

/** The project that an address names by its id, a prefix of that, or its name. */
export function useNamedProject(name: string | null): { project: Project | undefined; error: Error | null } {
  const { data: projects } = useProjects();
  const byId = projects?.find(({ id }) => id === name);
  const { data, error } = useQuery({
    queryKey: [...projectsKey, "named", name],
    queryFn: () => client.getProject(name ?? ""),
    enabled: name !== null && projects !== undefined && !byId,
  });
  return byId ? { project: byId, error: null } : { project: data, error };
}
