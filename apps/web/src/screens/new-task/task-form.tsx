import type { Project } from "@shonin/core/api/responses";
import { hasRole } from "@shonin/core/people/roles";
import { useMutation } from "@tanstack/react-query";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { useCaller } from "../../api/caller.ts";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/problem.tsx";
import { ProjectOptions } from "../../ui/project-options.tsx";
import { AgentField, settingsFor } from "./agent-field.tsx";
import { clearDraft, useDraft } from "./draft.ts";
import styles from "./new-task.module.css";
import { Preview } from "./preview.tsx";

export function TaskForm({ projects, fallback }: { projects: Project[]; fallback: Project }): ReactNode {
  const [, navigate] = useLocation();
  const [search, setSearch] = useSearchParams();
  const [draft, edit] = useDraft();
  const wanted = search.get("project") ?? draft.project;
  const project = (projects.find(({ id }) => id === wanted) ?? fallback).id;
  const base = draft.base.trim() || undefined;
  const caller = useCaller();
  const mayChooseAgent = caller !== null && hasRole(caller, "approver");
  const settings = mayChooseAgent ? settingsFor(draft.agent) : undefined;
  // A dry run fetches the repository, so it waits until the base has been typed in full.
  const [previewBase, setPreviewBase] = useState(base);
  const prompt = useRef<HTMLTextAreaElement>(null);
  useEffect(() => prompt.current?.focus(), []);

  const create = useMutation({
    mutationFn: async () => {
      if (draft.prompt.trim() === "") throw new Error("Describe the task first.");
      return client.createTask({ project, prompt: draft.prompt, base, settings }, `${draft.key}-${project}`);
    },
    onSuccess: () => clearDraft(project),
  });
  const submit = (): void => {
    if (!create.isPending) create.mutate(undefined, { onSuccess: ({ id }) => navigate(`/tasks/${id}`) });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    submit();
  };

  return (
    <form
      className={styles.form}
      onKeyDown={onKeyDown}
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      <div className={styles.fields}>
        <div className="labelled">
          <label htmlFor="project">Project</label>
          <select
            id="project"
            className="field"
            value={project}
            onChange={({ target }) => {
              edit({ project: target.value });
              setSearch({}, { replace: true });
            }}
          >
            <ProjectOptions projects={projects} />
          </select>
        </div>
        <div className="labelled">
          <label htmlFor="base">Base</label>
          <input
            id="base"
            className="field"
            placeholder="A branch, tag or commit"
            autoCapitalize="off"
            spellCheck={false}
            value={draft.base}
            onChange={({ target }) => edit({ base: target.value })}
            onBlur={() => setPreviewBase(base)}
          />
        </div>
        {mayChooseAgent && <AgentField value={draft.agent} onChange={(agent) => edit({ agent })} />}
        <div className={`labelled ${styles.prompt}`}>
          <label htmlFor="prompt">What should the agent do?</label>
          <textarea
            id="prompt"
            ref={prompt}
            className="field"
            rows={7}
            placeholder="The first line is the task's title. Say what should change, and how you would know that it works."
            value={draft.prompt}
            onChange={({ target }) => edit({ prompt: target.value })}
          />
        </div>
      </div>
      <Preview project={project} base={previewBase} settings={settings} />
      <div className={styles.actions}>
        <Problem error={create.error} />
        <button type="submit" className="button primary" aria-keyshortcuts="Control+Enter Meta+Enter">
          {create.isPending ? "Starting…" : "Start planning"}
        </button>
        <span className="muted">Nothing is changed until you approve the plan.</span>
      </div>
    </form>
  );
}
