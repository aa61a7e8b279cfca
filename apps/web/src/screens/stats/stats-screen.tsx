import type { StatsQuery } from "@shonin/core/api/stats";
import { addDays } from "@shonin/core/stats/periods";
import { describePeriod, incompleteNotice } from "@shonin/core/stats/wording";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useSearchParams } from "wouter";
import { client } from "../../api/client.ts";
import { useNamedProject } from "../../api/named-project.ts";
import { useProjects } from "../../api/projects.ts";
import { useTitle } from "../../shell/title.ts";
import { Problem } from "../../ui/problem.tsx";
import { ProjectOptions } from "../../ui/project-options.tsx";
import { Figures } from "./figures.tsx";
import styles from "./stats.module.css";

const periods = {
  "Last 7 days": 7,
  "Last 30 days": 30,
  "Last 90 days": 90,
  "Last year": 365,
  "Last 3 years": 1096,
};
const refreshMs = { complete: 30_000, counting: 2000 };

export default function StatsScreen(): ReactNode {
  useTitle("Statistics");
  const [search, setSearch] = useSearchParams();
  const [project, from, to] = ["project", "from", "to"].map((key) => search.get(key) || undefined);
  const { data: projects = [] } = useProjects();
  const named = useNamedProject(project ?? null).project;
  const { data, error } = useQuery({
    queryKey: ["stats", project, from, to],
    queryFn: () => client.stats({ project, from, to }),
    refetchInterval: ({ state }) =>
      state.data?.isComplete === false ? refreshMs.counting : refreshMs.complete,
  });
  const show = (change: StatsQuery): void =>
    setSearch(
      Object.entries({ project, from, to, ...change }).flatMap(([key, value]): [string, string][] =>
        value ? [[key, value]] : [],
      ),
    );
  const today = new Date().toISOString().slice(0, 10);
  const starts = Object.entries(periods).map(([label, days]) => ({ label, start: addDays(today, 1 - days) }));
  const shown = { from: from ?? addDays(today, -29), to: to ?? today };
  const preset = shown.to === today && starts.some(({ start }) => start === shown.from) ? shown.from : "";

  return (
    <div className="stack">
      <h1>Statistics</h1>
      <div className={styles.choices}>
        <div className="labelled">
          <label htmlFor="stats-project">Project</label>
          <select
            id="stats-project"
            className="field"
            value={named?.id ?? project ?? ""}
            onChange={({ target }) => show({ project: target.value })}
          >
            <option value="">All projects</option>
            {project && !named && <option>{project}</option>}
            <ProjectOptions projects={projects} />
          </select>
        </div>
        <div className="labelled">
          <label htmlFor="stats-period">Period</label>
          <select
            id="stats-period"
            className="field"
            value={preset}
            onChange={({ target }) => show({ from: target.value, to: undefined })}
          >
            {preset === "" && <option value="">Other dates</option>}
            {starts.map(({ label, start }) => (
              <option key={label} value={start}>
                {label}
              </option>
            ))}
          </select>
        </div>
        {(["from", "to"] as const).map((end) => (
          <div key={end} className="labelled">
            <label htmlFor={`stats-${end}`}>{end === "from" ? "From" : "To"}</label>
            <input
              id={`stats-${end}`}
              type="date"
              className="field"
              value={(end === "from" && !from && data?.from) || shown[end]}
              onChange={({ target }) => target.value && show({ [end]: target.value })}
            />
          </div>
        ))}
      </div>
      <Problem error={error} />
      {!data && !error && (
        <p className="muted" aria-busy>
          Counting…
        </p>
      )}
      {data?.isComplete === false && (
        <p className="callout" role="status">
          {incompleteNotice}
        </p>
      )}
      {data && (
        <>
          <Figures stats={data} />
          <p className="muted">
            {describePeriod(data)}. Merged counts what shonin merged: a pull request that is merged elsewhere
            is not seen. Costs are what agents reported. Time counts on the day that it ends, and tasks that
            run at once each count.
          </p>
        </>
      )}
    </div>
  );
}
