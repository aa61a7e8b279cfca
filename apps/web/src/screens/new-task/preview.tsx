import type { DryRun } from "@shonin/core/api/responses";
import type { SettingsPatch } from "@shonin/core/project/settings";
import { describeLacks, isBudgetEnforced } from "@shonin/core/task/advice";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useDryRun } from "../../api/projects.ts";
import { Problem } from "../../ui/problem.tsx";
import { SettingSource } from "../../ui/setting-source.tsx";
import styles from "./new-task.module.css";

type Props = { project: string; base?: string; settings?: SettingsPatch };

export function Preview({ project, base, settings }: Props): ReactNode {
  const { data, error, isPending } = useDryRun(project, base, settings);
  return (
    <section className={`card ${styles.preview}`} aria-labelledby="preview" aria-busy={isPending}>
      <header>
        <h2 id="preview">What will run</h2>
        <Link href={`/projects/${project}`}>Settings</Link>
      </header>
      {isPending && <p className="muted">Reading the repository…</p>}
      <Problem error={error} />
      {data && !error && <Terms {...data} />}
    </section>
  );
}

function Terms({ base, settings, sources, notices, agent }: DryRun): ReactNode {
  const commands = [
    { key: "test", label: "Test" },
    { key: "setup", label: "Setup" },
    { key: "build", label: "Build" },
  ] as const;
  return (
    <>
      {agent.problem && <p className="problem">{agent.problem}</p>}
      {settings.test === false && (
        <p className="callout">
          There is no test command, so this task will be <strong>self-checked</strong>: only the agent looks
          over its work.
        </p>
      )}
      <dl>
        {commands
          .filter(({ key }) => settings[key])
          .map(({ key, label }) => (
            <Term key={key} label={label}>
              <code>{settings[key]}</code> <SettingSource source={sources[key]} />
            </Term>
          ))}
        {settings.preview && (
          <Term label="Preview">
            <code>{settings.preview.command}</code> <SettingSource source={sources.preview} />
          </Term>
        )}
        <Term label="Starts at">
          {base.ref} <code className="muted">{base.commit.slice(0, 7)}</code>
        </Term>
        <Term label="Budget">
          ${settings.budgetUsd}
          {!isBudgetEnforced(agent) && ", not enforced"}
          {agent.billing === "subscription" && " API equivalent, not billed"}{" "}
          <SettingSource source={sources.budgetUsd} />
        </Term>
        <Term label="Agent">{[agent.name, agent.version, settings.model].filter(Boolean).join(" ")}</Term>
        <Term label="Billed to">{agent.login ?? "not known"}</Term>
      </dl>
      {[...notices, ...describeLacks(agent)].map((notice) => (
        <p key={notice} className="callout">
          {notice}
        </p>
      ))}
    </>
  );
}

function Term({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt className="muted">{label}</dt>
      <dd>{children}</dd>
    </>
  );
}
