import type { Parked as Park, Task } from "@shonin/core/api/task";
import { adviseOnPark, describeAccepting } from "@shonin/core/task/advice";
import { canTakeOver } from "@shonin/core/task/landing";
import { plural } from "@shonin/core/text/plural";
import { hasNoNewFailure, offerAtPark } from "@shonin/core/verification/known-failures";
import { checksOn } from "@shonin/core/verification/named-checks";
import type { ReactNode } from "react";
import { useRole, useWaitsForCaller } from "../../../api/caller.ts";
import { client } from "../../../api/client.ts";
import { Markdown } from "../../../ui/markdown.tsx";
import { Problem } from "../../../ui/problem.tsx";
import { NextAccountField, useNextAccount } from "../next-account.tsx";
import { Command } from "../parts/command.tsx";
import { describeFailedChecks } from "../parts/failed-checks.ts";
import { TestNames } from "../parts/names.tsx";
import { Output, readable } from "../parts/output.tsx";
import { useDecision } from "../use-decision.ts";
import { AgentWords } from "./agent-words.tsx";
import { Denials } from "./denials.tsx";
import { Findings } from "./findings.tsx";
import { IfAllowed } from "./if-allowed.tsx";
import { ReplyForm } from "./reply-form.tsx";

export function Parked({ task, parked }: { task: Task; parked: Park }): ReactNode {
  const { title, next } = adviseOnPark(parked);
  const { decide, error } = useDecision(task.id);
  const commit = parked.reason === "evidence" && task.findings.length > 0 ? task.commit : null;
  const knownFailures = offerAtPark(task);
  const account = useNextAccount(task);
  const isForCaller = useWaitsForCaller()(task);
  const [isMember, isApprover, isAdmin] = [useRole("member"), useRole("approver"), useRole("admin")];
  const run = task.testRuns.at(-1);
  const failedChecks =
    run && hasNoNewFailure(run) && describeFailedChecks(run, checksOn(task.checks, run.commit));
  return (
    <section className="card task-attention" data-tone="attention" aria-label="What the task needs">
      <div className="stack padded">
        <h2>{title}</h2>
        {commit ? <Findings findings={task.findings} /> : <Message parked={parked} />}
        {commit && <AgentWords summary={task.summary} conflicts={[]} />}
        {task.failureReport && (
          <>
            <h3>{failedChecks || "The last test run"}</h3>
            {!failedChecks && <TestNames label="Failing tests" names={run?.failedTests ?? []} />}
            <Output text={task.failureReport} opensAt="failure" />
          </>
        )}
      </div>
      <div className="stack padded answer">
        {isForCaller && <p className="muted">{next}</p>}
        {commit && isForCaller && (
          <IfAllowed task={task} decision="accept">
            <div className="inline">
              <button
                type="button"
                className="button primary"
                onClick={() => decide(() => client.accept(task.id, commit))}
              >
                {task.merge?.status === "pending"
                  ? `Accept and merge into ${task.merge.target}`
                  : "Accept commit"}
              </button>
              <span className="muted">
                {describeAccepting(task)} The findings stay on the receipt of{" "}
                <code>{commit.slice(0, 7)}</code>.
              </span>
            </div>
          </IfAllowed>
        )}
        {knownFailures && isApprover && (
          <div className="inline">
            <button
              type="button"
              className="button"
              onClick={() =>
                decide(() =>
                  client.reply(task.id, {
                    settings: { knownFailures, ...account.settings() },
                    parkId: task.parked?.id,
                  }),
                )
              }
            >
              Take as known failures
            </button>
            <span className="muted">
              Goes on without the {plural(knownFailures.length, "test")} that the base fails too.
            </span>
          </div>
        )}
        <Problem error={error} />
        <IfAllowed task={task} decision="reply">
          <NextAccountField task={task} />
          <ReplyForm task={task} />
        </IfAllowed>
        <Denials task={task} />
        {isAdmin && canTakeOver(task) && (
          <div className="inline">
            <Command text={`shonin attach ${task.id}`} label="Copy to take over" />
          </div>
        )}
        {isMember && parked.reason === "stalled" && task.commit && (
          <div className="inline">
            <Command text={`shonin checkout ${task.id}`} label="Copy to fetch the work" />
          </div>
        )}
      </div>
    </section>
  );
}

function Message({ parked: { reason, message } }: { parked: Park }): ReactNode {
  if (reason === "question" || reason === "blocked") return <Markdown text={message} />;
  const [first, ...rest] = readable(message).trim().split("\n");
  return (
    <>
      <p>{first}</p>
      {rest.length > 0 && <Output text={rest.join("\n").trim()} />}
    </>
  );
}
