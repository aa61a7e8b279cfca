import { describeAccount } from "@shonin/core/accounts/wording";
import type { DryRun } from "@shonin/core/api/responses";
import { describeService } from "@shonin/core/project/services";
import type { SettingsPatch } from "@shonin/core/project/settings";
import { describeLacks } from "@shonin/core/task/advice";
import { budgetKey, describeBudget } from "@shonin/core/task/budget";
import { nameReviewer } from "@shonin/core/task/review";
import { checksIn } from "@shonin/core/verification/named-checks";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useAccounts } from "../../api/accounts.ts";
import { useDryRun } from "../../api/projects.ts";
import { Problem } from "../../ui/problem.tsx";
import { SettingSource } from "../../ui/setting-source.tsx";
import styles from "./new-task.module.css";

type Props = { project: string; base?: string; settings?: SettingsPatch; isQuestion: boolean };

export function Preview({ project, base, settings, isQuestion }: Props): ReactNode {
  const { data, error, isPending } = useDryRun(project, base, settings);
  return (
    <section className={`card ${styles.preview}`} aria-labelledby="preview" aria-busy={isPending}>
      <header>
        <h2 id="preview">What will run</h2>
        <Link href={`/projects/${project}`}>Settings</Link>
      </header>
      {isPending && <p className="muted">Reading the repository…</p>}
      <Problem error={error} />
      {data && !error && <Terms {...data} isQuestion={isQuestion} />}
    </section>
  );
}

function Terms({
  base,
  settings,
  sources,
  notices,
  agent,
  isQuestion,
}: DryRun & { isQuestion: boolean }): ReactNode {
  const account = useAccounts({ isFetched: settings.account !== null }).data?.find(
    ({ id }) => id !== null && id === settings.account,
  );
  const commands = [
    { key: "test", label: "Test" },
    { key: "setup", label: "Setup" },
    { key: "build", label: "Build" },
  ] as const;
  return (
    <>
      {agent.problem && <p className="problem">{agent.problem}</p>}
      {settings.test === false && !isQuestion && (
        <p className="callout">
          There is no test command, so this task will be <strong>self-checked</strong>: only the agent looks
          over its work.
        </p>
      )}
      <dl>
        {commands
          .filter(({ key }) => settings[key] && (key === "setup" || !isQuestion))
          .map(({ key, label }) => (
            <Term key={key} label={label}>
              <code>{settings[key]}</code> <SettingSource source={sources[key]} />
            </Term>
          ))}
        {settings.test !== false &&
          !isQuestion &&
          checksIn(settings).map(({ name, command }) => (
            <Term key={name} label="Check">
              {name}: <code>{command}</code> <SettingSource source={sources.checks} />
            </Term>
          ))}
        {Object.entries(settings.services).map(([name, service]) => (
          <Term key={name} label="Service">
            <code>{describeService(name, service)}</code> <SettingSource source={sources.services} />
          </Term>
        ))}
        {settings.preview && !isQuestion && (
          <Term label="Preview">
            <code>{settings.preview.command}</code> <SettingSource source={sources.preview} />
          </Term>
        )}
        {settings.review !== false && !isQuestion && (
          <Term label="Reviewer">
            {nameReviewer(settings)} <SettingSource source={sources.review} />
          </Term>
        )}
        <Term label="Starts at">
          {base.ref} <code className="muted">{base.commit.slice(0, 7)}</code>
        </Term>
        <Term label="Budget">
          {describeBudget({ agent, settings })}
          {budgetKey({ agent }) === "budgetUsd" &&
            agent.billing === "subscription" &&
            " API equivalent, not billed"}{" "}
          <SettingSource source={sources[budgetKey({ agent })]} />
        </Term>
        <Term label="Agent">{[agent.name, agent.version, settings.model].filter(Boolean).join(" ")}</Term>
        <Term label="Billed to">{account ? describeAccount(account) : (agent.login ?? "not known")}</Term>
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
