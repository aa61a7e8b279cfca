import { whyNotRole } from "@shonin/core/people/roles";
import type { ReactNode } from "react";
import { useCaller, useRole } from "../../api/caller.ts";
import { useProjects } from "../../api/projects.ts";
import { useTitle } from "../../shell/title.ts";
import { Problem } from "../../ui/problem.tsx";
import { AddProject } from "../projects/add-project.tsx";
import { TaskForm } from "./task-form.tsx";

export default function NewTaskScreen(): ReactNode {
  useTitle("New task");
  const caller = useCaller();
  const refusal = caller && whyNotRole(caller, "member", "Starting a task");
  return (
    <div className="stack">
      <h1>New task</h1>
      {refusal ? <p className="callout">{refusal}</p> : <FormOrFirstProject />}
    </div>
  );
}

function FormOrFirstProject(): ReactNode {
  const { data: projects, error } = useProjects();
  const mayAdd = useRole("admin");
  const [first] = projects ?? [];
  return (
    <>
      {!projects && <Problem error={error} />}
      {projects && first && <TaskForm projects={projects} fallback={first} />}
      {projects && !first && (
        <>
          <p className="muted">
            A task works on a git repository, so {mayAdd ? "add one" : "an admin must add one"} first.
          </p>
          {mayAdd && <AddProject />}
        </>
      )}
    </>
  );
}
