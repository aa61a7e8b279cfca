import type { Project } from "@shonin/core/api/responses";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useCaller } from "../../api/caller.ts";
import { useDryRun, useProjects } from "../../api/projects.ts";
import { useTitle } from "../../shell/title.ts";
import { NotFound } from "../../ui/not-found.tsx";
import { Problem } from "../../ui/problem.tsx";
import { commonSettings } from "./common-settings.ts";
import { OtherSettings } from "./other-settings.tsx";
import { OwnSettings } from "./own-settings.tsx";
import styles from "./projects.module.css";
import { SettingRow } from "./setting-row.tsx";

export default function ProjectScreen({ id }: { id: string }): ReactNode {
  const { data: projects, error, isFetching } = useProjects();
  const project = projects?.find((each) => each.id === id);
  if (project) return <Details project={project} />;
  return projects && !isFetching ? <NotFound what="project" /> : <Problem error={error} />;
}

function Details({ project }: { project: Project }): ReactNode {
  useTitle(project.name);
  const isViewer = useCaller()?.role === "viewer";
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
        {!isViewer && (
          <Link className="button primary" href={`/new?project=${project.id}`}>
            Start a task
          </Link>
        )}
      </div>
      {isViewer ? <OwnSettings project={project} /> : <ResolvedSettings project={project} />}
    </div>
  );
}

function ResolvedSettings({ project }: { project: Project }): ReactNode {
  const { data: terms, error, isPending } = useDryRun(project.id);
  return (
    <>
      {isPending && <p className="muted">Reading the repository…</p>}
      <Problem error={error} />
      {terms?.settings.test === false && (
        <p className="callout">
          There is no test command, so tasks here are only self-checked. Set one below.
        </p>
      )}
      {terms?.notices.map((notice) => (
        <p key={notice} className="callout">
          {notice}
        </p>
      ))}
      {terms && (
        <>
          <section className="labelled">
            <h2>Settings</h2>
            <p className="muted">
              What you set here outranks shonin.toml, which outranks what is detected. A change applies to new
              tasks.
            </p>
            <ul className="card rows">
              {commonSettings.map((setting) => (
                <SettingRow key={setting.key} project={project.id} setting={setting} terms={terms} />
              ))}
            </ul>
          </section>
          <OtherSettings project={project} terms={terms} />
        </>
      )}
    </>
  );
}
