import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useRole } from "../../api/caller.ts";
import { useProjects } from "../../api/projects.ts";
import { useTitle } from "../../shell/title.ts";
import { Problem } from "../../ui/problem.tsx";
import { AddProject } from "./add-project.tsx";
import styles from "./projects.module.css";

export default function ProjectsScreen(): ReactNode {
  useTitle("Projects");
  const [, navigate] = useLocation();
  const { data: projects, error } = useProjects();
  const mayAdd = useRole("admin");
  return (
    <div className="stack">
      <h1>Projects</h1>
      {!projects && <Problem error={error} />}
      {projects?.length === 0 && (
        <p className="muted">
          A project is a git repository.{" "}
          {mayAdd ? "Add one, and shonin looks for its test command." : "An admin can add one."}
        </p>
      )}
      {projects && projects.length > 0 && (
        <ul className="card rows">
          {projects.map(({ id, name, repo }) => (
            <li key={id}>
              <Link className={styles.project} href={`/projects/${id}`}>
                <strong>{name}</strong>
                <code className="muted">{repo}</code>
                <ChevronRight className="muted" size={16} aria-hidden />
              </Link>
            </li>
          ))}
        </ul>
      )}
      {mayAdd && <AddProject onAdded={({ id }) => navigate(`/projects/${id}`)} />}
    </div>
  );
}
