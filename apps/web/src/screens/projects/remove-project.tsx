import type { Project, ProjectContents } from "@shonin/core/api/responses";
import { plural } from "@shonin/core/text/plural";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { useAction } from "../../api/action.ts";
import { client } from "../../api/client.ts";
import { projectListKey } from "../../api/projects.ts";
import { queries } from "../../api/queries.ts";
import { taskListsKey, useOpenTasks } from "../../api/task-lists.ts";
import { headline } from "../../ui/headline.ts";
import { Problem } from "../../ui/problem.tsx";
import styles from "./projects.module.css";

export function RemoveProject({ project }: { project: Project }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <section className={styles.removal} aria-label="Removal">
      <button type="button" className="button" aria-expanded={isAsking} onClick={() => setAsking(!isAsking)}>
        {isAsking ? "Keep the project" : "Remove project…"}
      </button>
      {isAsking && <Question project={project} />}
    </section>
  );
}

function Question({ project: { id, name } }: { project: Project }): ReactNode {
  const [, navigate] = useLocation();
  // Under the lists' key, so that the live feed keeps it current.
  const { data: contents, error } = useQuery({
    queryKey: [...taskListsKey, "contents", id],
    queryFn: () => client.projectContents(id),
    gcTime: 0,
  });
  const remove = useAction({
    mutationFn: () => client.removeProject(id),
    onSuccess() {
      queries.setQueryData<Project[]>(projectListKey, (all) => all?.filter((each) => each.id !== id));
      queries.removeQueries({ queryKey: [...taskListsKey, "finished"] });
      navigate("/projects");
    },
  });
  if (!contents) return <Problem error={error} />;
  return (
    <div className="card">
      <p>
        Removing <strong>{name}</strong> cannot be undone. These go with it:
      </p>
      <ul>
        {listLosses(contents).map((loss) => (
          <li key={loss}>{loss}</li>
        ))}
      </ul>
      <p>The repository stays, with every branch that was delivered to it.</p>
      {contents.unfinished.length > 0 ? (
        <Unfinished ids={contents.unfinished} />
      ) : (
        <button type="button" className="button primary" onClick={() => remove.mutate()}>
          Remove for good
        </button>
      )}
      <Problem error={remove.error} />
    </div>
  );
}

function Unfinished({ ids }: { ids: string[] }): ReactNode {
  const tasks = useOpenTasks().data;
  return (
    <>
      <p className="callout">It cannot be removed yet. Finish or cancel these first:</p>
      <ul>
        {ids.map((id) => (
          <li key={id}>
            <Link href={`/tasks/${id}`}>
              {headline(tasks?.find((task) => task.id === id)?.prompt ?? "A task")}
            </Link>{" "}
            <code className="muted">{id}</code>
          </li>
        ))}
      </ul>
    </>
  );
}

function listLosses({ tasks, undelivered, secrets, webhooks }: ProjectContents): string[] {
  return [
    tasks > 0 &&
      `${plural(tasks, "task")}, with logs, snapshots, attachments, statistics and their part of each account's spend`,
    undelivered > 0 && `The work of ${plural(undelivered, "cancelled task")}, which may be on no branch`,
    secrets.length > 0 && `${plural(secrets.length, "secret")}: ${secrets.join(", ")}`,
    webhooks > 0 && plural(webhooks, "webhook"),
    "Its settings, and the daemon's own copy of the repository and working folders",
  ].filter((loss) => loss !== false);
}
