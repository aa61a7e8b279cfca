import type { Project } from "@shonin/core/api/responses";
import type { ReactNode } from "react";
import { projectLabel } from "../api/projects.ts";

export function ProjectOptions({ projects }: { projects: Project[] }): ReactNode {
  return projects.map((project) => (
    <option key={project.id} value={project.id}>
      {projectLabel(project, projects)}
    </option>
  ));
}
