import type { Project } from "@shonin/core/api/responses";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useRole } from "../../api/caller.ts";
import { useDryRun, useProjects } from "../../api/projects.ts";
import { useTitle } from "../../shell/title.ts";
import { NotFound } from "../../ui/not-found.tsx";
import { Problem } from "../../ui/problem.tsx";
import styles from "./projects.module.css";
import { RemoveProject } from "./remove-project.tsx";
import { Secrets } from "./secrets.tsx";
import { SettingRow } from "./setting-row.tsx";
import { Settings } from "./settings.tsx";

export default function ProjectScreen({ id }: { id: string }): ReactNode {
  const { data: projects, error, isFetching } = useProjects();
  const project = projects?.find((each) => each.id === id);
  if (project) return <Details project={project} />;
  return projects && !isFetching ? <NotFound what="project" /> : <Problem error={error} />;
}

function Details({ project }: { project: Project }): ReactNode {
  useTitle(project.name);
  const isMember = useRole("member");
  const isAdmin = useRole("admin");
  return (
    <div className="stack">
      <div className={styles.top}>
        <div>
          <h1>{project.name}</h1>
          <code className="muted">{project.repo}</code>
        </div>
        <Link className="button" href={`/?project=${project.id}`}>
          See its tasks
        </Link>
        {isMember && (
          <Link className="button primary" href={`/new?project=${project.id}`}>
            Start a task
          </Link>
        )}
      </div>
      {isMember ? <ResolvedSettings project={project} /> : <OwnSettings project={project} />}
      {isAdmin && <RemoveProject project={project} />}
    </div>
  );
}

function ResolvedSettings({ project }: { project: Project }): ReactNode {
  const { data, error, isPending } = useDryRun(project.id);
  const terms = error ? undefined : data;
  const isAdmin = useRole("admin");
  return (
    <>
      <p className="muted" aria-busy={isPending}>
        {isAdmin ? "What you set here" : "What an admin sets here"} outranks shonin.toml, which outranks what
        is detected. A change applies to new tasks.
      </p>
      <Problem error={error} />
      {terms?.settings.test === false && (
        <p className="callout">
          There is no test command, so tasks here are only self-checked.{isAdmin && " Set one below."}
        </p>
      )}
      {terms?.notices.map((notice) => (
        <p key={notice} className="callout">
          {notice}
        </p>
      ))}
      {isAdmin && <Place project={project} />}
      <Secrets project={project} terms={terms} />
      <Settings project={project} terms={terms} />
    </>
  );
}

/** For a viewer, who may not ask for the dry run that reads the repository. */
function OwnSettings({ project }: { project: Project }): ReactNode {
  return (
    <>
      <p className="muted">
        {Object.keys(project.settings).length > 0
          ? "These are the project's own settings."
          : "The project has no settings of its own."}{" "}
        Members also see what shonin.toml and detection add.
      </p>
      <Secrets project={project} />
      <Settings project={project} />
    </>
  );
}

function Place({ project: { id, name, repo } }: { project: Project }): ReactNode {
  return (
    <ul className="card rows" aria-label="Name and place">
      <SettingRow
        project={id}
        label="Name"
        hint="As lists show it."
        editor={{ text: name, read: (text) => ({ name: text.trim() }) }}
      >
        {name}
      </SettingRow>
      <SettingRow
        project={id}
        label="Repository"
        hint="If it has moved, give its new path or URL, and its tasks go on."
        // A URL's password is hidden in `repo`, so that text must not be sent back.
        editor={{ text: repo, read: (text) => (text.trim() === repo ? {} : { repo: text.trim() }) }}
      >
        <code>{repo}</code>
      </SettingRow>
    </ul>
  );
}
