import { describeAccount, describePayer } from "@shonin/core/accounts/wording";
import type { Task } from "@shonin/core/api/task";
import { describeLacks } from "@shonin/core/task/advice";
import { budgetKey, describeBudget, usedOf } from "@shonin/core/task/budget";
import { describeAmount } from "@shonin/core/task/cost";
import { isFinished } from "@shonin/core/task/states";
import { firstLine, inert } from "@shonin/core/text/clean";
import { plural } from "@shonin/core/text/plural";
import { leftOutNotices } from "@shonin/core/verification/findings";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useAccounts } from "../../../api/accounts.ts";
import { projectLabel, useProjects } from "../../../api/projects.ts";
import { AttachedFiles } from "../../../ui/attachments/attached-files.tsx";
import { headline } from "../../../ui/headline.ts";
import { TaskBadge } from "../../../ui/task-badge.tsx";
import { Ago } from "../../../ui/time.tsx";
import { Meter } from "../parts/meter.tsx";
import { useRefusal } from "../use-refusal.ts";
import { Cancel } from "./cancel.tsx";
import { Rail } from "./rail.tsx";
import "./header.css";

export function Header({ task }: { task: Task }): ReactNode {
  const { base, agent, costUsd, settings } = task;
  const { data: projects = [] } = useProjects();
  const project = projects.find(({ id }) => id === task.project);
  const prompt = inert(task.prompt).trim();
  const title = firstLine(prompt, 140);
  const rest = prompt.startsWith(title) ? prompt.slice(title.length).trim() : prompt;
  const mayCancel = useRefusal(task, "cancel") === null;
  const account = useAccounts({ isFetched: settings.account !== null }).data?.find(
    ({ id }) => id === settings.account,
  );
  const budget = budgetKey(task);
  return (
    <header className="task-header stack">
      <div className="title">
        <div className="inline">
          <h1>{title}</h1>
          <TaskBadge task={task} />
        </div>
        {mayCancel && !isFinished(task.state) && <Cancel task={task} />}
      </div>
      {rest && <Prompt text={rest} />}
      <AttachedFiles task={task} />
      <dl>
        <Fact name="Project">{project ? projectLabel(project, projects) : task.project}</Fact>
        <Fact name="Base">
          {base.ref} <code className="muted">{base.commit.slice(0, 7)}</code>
        </Fact>
        {task.after && (
          <Fact name="Builds on">
            <Link href={`/tasks/${task.after}`}>task {task.after}</Link>
          </Fact>
        )}
        {task.answerOf && (
          <Fact name="Starts from">
            <Link href={`/tasks/${task.answerOf}`}>the answer to {task.answerOf}</Link>
          </Fact>
        )}
        {task.pullRequest && (
          <Fact name="Pull request">
            <a href={task.pullRequest.url} rel="noreferrer">
              {inert(task.pullRequest.url.replace(/^https?:\/\//, ""))}
            </a>
          </Fact>
        )}
        {task.backlog && (
          <Fact name="Backlog">
            <code>{inert(task.backlog.file)}</code> <span className="muted">{headline(task.prompt, 40)}</span>
          </Fact>
        )}
        <Fact name="Agent">
          {agent.name} {agent.version}
          {task.attempts > 0 && <span className="muted"> · {plural(task.attempts, "attempt")}</span>}
        </Fact>
        {settings.account && (
          <Fact name="Billed to">{account ? describeAccount(account) : describePayer(task)}</Fact>
        )}
        <Fact name="Started">
          <Ago at={task.createdAt} /> <span className="muted">by {task.createdBy}</span>
        </Fact>
        <Fact name="Cost">
          {describeAmount(task)}{" "}
          <span className="muted">
            · ceiling {budget === "budgetUsd"
              ? `$${settings.budgetUsd.toFixed(2)}`
              : describeBudget(task)}{" "}
          </span>
          {(costUsd !== null || task.tokens !== undefined) && (
            <Meter label="Cost against the ceiling" value={usedOf(task, budget)} max={settings[budget]} />
          )}
        </Fact>
      </dl>
      {task.kind === "change" && <Rail task={task} />}
      {[...new Set([...task.notices, ...leftOutNotices(task), ...describeLacks(agent)])].map((notice) => (
        <p key={notice} className="callout">
          {inert(notice)}
        </p>
      ))}
    </header>
  );
}

function Prompt({ text }: { text: string }): ReactNode {
  const body = <p className="verbatim muted prompt">{text}</p>;
  if (text.length < 400 && text.split("\n").length < 5) return body;
  return (
    <details>
      <summary className="muted">The rest of the prompt</summary>
      {body}
    </details>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}
