import type { Project } from "@shonin/core/api/responses";
import { useQuery } from "@tanstack/react-query";
import type { FormEvent, ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import { client } from "../../api/client.ts";
import { useProjects } from "../../api/projects.ts";
import { useTitle } from "../../shell/title.ts";
import { Problem } from "../../ui/problem.tsx";
import { ProjectOptions } from "../../ui/project-options.tsx";
import styles from "./backlog.module.css";
import { BacklogFile } from "./backlog-file.tsx";

// A commit is no event, so the live feed says nothing of a new item.
const refreshMs = 5000;

export default function BacklogScreen(): ReactNode {
  useTitle("Backlog");
  const [search, setSearch] = useSearchParams();
  const { data: projects, error } = useProjects();
  const project = projects?.find(({ id }) => id === search.get("project")) ?? projects?.[0];
  const file = search.get("file") || undefined;

  function showFile(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const typed = String(new FormData(event.currentTarget).get("file")).trim();
    if (project) setSearch({ project: project.id, ...(typed && { file: typed }) });
  }

  return (
    <div className="stack">
      <h1>Backlog</h1>
      {!projects && <Problem error={error} />}
      {projects?.length === 0 && (
        <p className="muted">
          A backlog is a Markdown file in a project's repository. <Link href="/projects">Add a project</Link>{" "}
          first.
        </p>
      )}
      {projects && project && (
        <>
          <form className={styles.place} onSubmit={showFile}>
            <div className="labelled">
              <label htmlFor="backlog-project">Project</label>
              <select
                id="backlog-project"
                className="field"
                value={project.id}
                onChange={({ target }) => setSearch({ project: target.value })}
              >
                <ProjectOptions projects={projects} />
              </select>
            </div>
            <div className="labelled">
              <label htmlFor="backlog-file">File or folder</label>
              <input
                id="backlog-file"
                className="field"
                key={`${project.id} ${file}`}
                name="file"
                defaultValue={file}
                placeholder="docs/features"
              />
            </div>
            <button type="submit" className="button">
              Show
            </button>
          </form>
          <Files key={project.id} project={project} file={file} />
        </>
      )}
    </div>
  );
}

function Files({ project, file }: { project: Project; file: string | undefined }): ReactNode {
  const { data, error, refetch } = useQuery({
    queryKey: ["backlog", project.id, file],
    queryFn: () => client.backlog(project.id, { file }),
    refetchInterval: ({ state }) => state.data !== undefined && refreshMs,
  });
  if (!data) return error ? <Problem error={error} /> : <p className="muted">Reading the repository…</p>;
  return (
    <>
      <Problem error={error} />
      {data.notices.map((notice) => (
        <p key={notice} className="callout">
          {notice}
        </p>
      ))}
      <p className="muted">
        {data.items.length === 0 && "No items here yet. "}
        Each <code>- [ ]</code> line committed on <code>{data.base.ref}</code> is an item. The server ticks
        its box in the commit that it tested.
      </p>
      {data.files.map((path) => (
        <BacklogFile
          key={path}
          project={project.id}
          file={path}
          items={data.items.filter((item) => item.file === path)}
          onChange={refetch}
        />
      ))}
    </>
  );
}
