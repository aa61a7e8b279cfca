import type { UpdateProject } from "@shonin/core/api/requests";
import type { UseMutationResult } from "@tanstack/react-query";
import { useAction } from "../../api/action.ts";
import { client } from "../../api/client.ts";
import { dryRunsKey, projectListKey } from "../../api/projects.ts";
import { queries } from "../../api/queries.ts";

/** Takes a function, so that a field that cannot be read shows as any refusal does. */
export function useUpdate(project: string): UseMutationResult<void, Error, () => UpdateProject> {
  return useAction({
    mutationFn: async (change: () => UpdateProject) => {
      await client.updateProject(project, change());
      // A dry run fetches the repository, which is too slow to wait for.
      void queries.invalidateQueries({ queryKey: dryRunsKey });
      await queries.invalidateQueries({ queryKey: projectListKey });
    },
    // The change may hold a secret.
    gcTime: 0,
  });
}
