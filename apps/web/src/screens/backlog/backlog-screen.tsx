import type { Project } from "@shonin/core/api/responses";
import { useQuery } from "@tanstack/react-query";
import type { FormEvent, ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import { client } from "../../api/client.ts";
import { useNamedProject } from "../../api/named-project.ts";
import { useProjects } from "../../api/projects.ts";
import { useTitle } from "../../shell/title.ts";
import { Problem } from "../../ui/problem.tsx";
import { ProjectOptions } from "../../ui/project-options.tsx";
import styles from "./backlog.module.css";
import { BacklogFile } from "./backlog-file.tsx";

// A commit is no event, so the live feed says nothing of a new item.
const refreshMs = 5000;
const mergingMs = 1000;

export default function BacklogScreen(): ReactNode {
  useTitle("Backlog");
  const [search, setSearch] = useSearchParams();
  const { data: projects, error } = useProjects();
  const name = search.get("project") || null;
  const named = useNamedProject(name);
  const project = name === null ? projects?.[0] : named.project;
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
      {projects && projects.length > 0 && (
        <>
          <form className={styles.place} onSubmit={showFile}>
            <div className="labelled">
              <label htmlFor="backlog-project">Project</label>
              <select
                id="backlog-project"
                className="field"
                value={project?.id ?? ""}
                onChange={({ target }) => setSearch({ project: target.value })}
              >
                {!project && <option value="">Choose a project</option>}
                <ProjectOptions projects={projects} />
              </select>
            </div>
            <div className="labelled">
              <label htmlFor="backlog-file">File or folder</label>
              <input
                id="backlog-file"
                className="field"
                key={`${project?.id} ${file}`}
                name="file"
                defaultValue={file}
                placeholder="docs/features"
              />
            </div>
            <button type="submit" className="button">
              Show
            </button>
          </form>
          <Problem error={named.error} />
          {project && <Files key={project.id} project={project} file={file} />}
        </>
      )}
    </div>
  );
}

function Files({ project, file }: { project: Project; file: string | undefined }): ReactNode {
  const { data, error, refetch } = useQuery({
    queryKey: ["backlog", project.id, file],
    queryFn: () => client.backlog(project.id, { file }),
    refetchInterval: ({ state }) =>
      state.data !== undefined &&
      (state.data.items.some(({ task }) => task?.merge?.status === "pending") ? mergingMs : refreshMs),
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
        its box in the commit that it tested, so the tick arrives with the merge.
      </p>
      {data.files.map((path) => (
        <BacklogFile
          key={path}
          project={project}
          file={path}
          items={data.items.filter((item) => item.file === path)}
          onChange={refetch}
        />
      ))}
    </>
  );
}
