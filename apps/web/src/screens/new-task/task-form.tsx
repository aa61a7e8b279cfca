import type { Project } from "@shonin/core/api/responses";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { useAction } from "../../api/action.ts";
import { useRole } from "../../api/caller.ts";
import { client } from "../../api/client.ts";
import { useNamedProject } from "../../api/named-project.ts";
import { AttachField } from "../../ui/attachments/attach-field.tsx";
import { useUploads } from "../../ui/attachments/use-uploads.ts";
import { Problem } from "../../ui/problem.tsx";
import { ProjectOptions } from "../../ui/project-options.tsx";
import { AgentField, settingsFor } from "./agent-field.tsx";
import { blank, useDraft } from "./draft.ts";
import { FromAnswer, KindField, kinds } from "./kind-field.tsx";
import styles from "./new-task.module.css";
import { Preview } from "./preview.tsx";

export function TaskForm({ projects, fallback }: { projects: Project[]; fallback: Project }): ReactNode {
  const [, navigate] = useLocation();
  const [search, setSearch] = useSearchParams();
  const [draft, edit] = useDraft();
  const name = search.get("project") || null;
  const named = useNamedProject(name);
  const project = name ? named.project?.id : (projects.find(({ id }) => id === draft.project) ?? fallback).id;
  const answerOf = search.get("answerOf") ?? undefined;
  const kind = answerOf ? "change" : draft.kind;
  const wording = kinds[kind];
  const uploads = useUploads("new");
  const base = draft.base.trim() || undefined;
  const mayChooseAgent = useRole("approver");
  const settings = mayChooseAgent ? settingsFor(draft.agent) : undefined;
  // A dry run fetches the repository, so it waits until the base has been typed in full.
  const [previewBase, setPreviewBase] = useState(base);
  const prompt = useRef<HTMLTextAreaElement>(null);
  useEffect(() => prompt.current?.focus(), []);

  const create = useAction({
    mutationFn: async () => {
      if (!project) throw new Error("Choose a project first.");
      if (draft.prompt.trim() === "")
        throw new Error(kind === "question" ? "Write the question first." : "Describe the task first.");
      const attachments = uploads.ids();
      const key = [draft.key, project, answerOf, ...attachments].join("-");
      return client.createTask(
        { project, kind, prompt: draft.prompt, attachments, answerOf, base, settings },
        key,
      );
    },
    onSuccess() {
      // The next task is most often for the same project.
      edit({ ...blank, project });
      uploads.clear();
    },
  });
  const submit = (): void => {
    create.mutate(undefined, { onSuccess: ({ id }) => navigate(`/tasks/${id}`) });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    submit();
  };

  return (
    <form
      className={styles.form}
      {...uploads.handlers}
      onKeyDown={onKeyDown}
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      <div className={styles.fields}>
        {answerOf ? (
          <FromAnswer id={answerOf} />
        ) : (
          <KindField value={kind} onChange={(kind) => edit({ kind })} />
        )}
        <div className="labelled">
          <label htmlFor="project">Project</label>
          <select
            id="project"
            className="field"
            value={project ?? ""}
            onChange={({ target }) => {
              edit({ project: target.value });
              setSearch({}, { replace: true });
            }}
          >
            {!project && <option value="">Choose a project</option>}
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
          <label htmlFor="prompt">{wording.label}</label>
          <textarea
            id="prompt"
            ref={prompt}
            className="field"
            rows={7}
            placeholder={wording.placeholder}
            value={draft.prompt}
            onChange={({ target }) => edit({ prompt: target.value })}
          />
          <AttachField uploads={uploads} />
        </div>
      </div>
      {project ? (
        <Preview project={project} base={previewBase} settings={settings} isQuestion={kind === "question"} />
      ) : (
        <Problem error={named.error} />
      )}
      <div className={styles.actions}>
        <Problem error={create.error} />
        <button type="submit" className="button primary" aria-keyshortcuts="Control+Enter Meta+Enter">
          {create.isPending ? "Starting…" : wording.start}
        </button>
        <span className="muted">{wording.promise}</span>
      </div>
    </form>
  );
}
