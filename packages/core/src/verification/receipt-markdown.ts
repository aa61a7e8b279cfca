import type { Finding } from "../api/evidence.ts";
import type { Intervention, Receipt } from "../api/receipt.ts";
import type { TestRun } from "../api/test-run.ts";
import { describeContainment } from "../run/containment.ts";
import { describeLacks } from "../task/advice.ts";
import { describeAmount } from "../task/cost.ts";
import { cutMiddle } from "../text/cut.ts";
import { plural } from "../text/plural.ts";
import { type BranchEvidence, describeBranch } from "./branch.ts";
import { survivorsOf } from "./mutation.ts";
import { describeCheckStatus } from "./named-checks.ts";
import { maySayPassed } from "./read.ts";
import { withoutPrivateText } from "./receipt-privacy.ts";
import { cell, code, codeBlock, prose } from "./receipt-text.ts";
import { describeChange, findingsIn, picturesOf } from "./shots.ts";
import {
  describeCounts,
  describeOutcome,
  describeVerdict,
  findingTitle,
  type Remark,
  runPurposes,
  type Verdict,
} from "./verdict.ts";
import { summaryHeading } from "./wording.ts";

// A forge limits a pull request's description, so long text is left to the JSON.
const longestBlock = 3000;
const longestValue = 300;
const mostNames = 10;

/** The receipt for a pull request. Nothing that a prompt, a test or an agent wrote can act as markup. */
export function receiptMarkdown(receipt: Receipt): string {
  const blocks = [
    ...verdictBlocks(describeVerdict(receipt), receipt.command),
    ...receipt.findings.flatMap((finding) => findingBlocks(finding, acceptanceOf(finding, receipt))),
    ...summaryBlocks(receipt),
    "### Task",
    codeBlock(clipped(receipt.prompt), "text"),
    list(facts(receipt)),
    ...personBlocks(receipt),
    ...runBlocks(receipt, "Runs by the server"),
    ...previewBlocks(receipt),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

/** The same for `shonin verify`. Paths in `localFolders` are hidden. */
export function branchMarkdown(given: BranchEvidence, notices: string[], localFolders: string[]): string {
  const [evidence, cautions] = withoutPrivateText<[BranchEvidence, string[]]>(localFolders, [given, notices]);
  const { base, commit, failures, findings, mutation, testRuns } = evidence;
  const verdict = describeBranch(evidence);
  const notes = [...verdict.notes, ...cautions.map((text): Remark => ({ tone: "caution", text }))];
  const survivors = survivorsOf(mutation).map(
    ({ path, line, original, mutated }) =>
      `${code(`${path}:${line}`)}\n\n${codeBlock(`-${original}\n+${mutated}`, "diff")}`,
  );
  const blocks = [
    ...verdictBlocks({ ...verdict, notes }, testRuns[0]?.command ?? null),
    ...failures.flatMap(({ check, report }) => [
      check === null ? "### The test run" : `### The ${code(check)} check`,
      codeBlock(cutMiddle(report, longestBlock), "text"),
    ]),
    ...findings.flatMap((finding) => findingBlocks(finding, "")),
    ...(survivors.length > 0 ? ["### Changes that no test notices", ...survivors] : []),
    ...runBlocks({ ...evidence, earlierBaselines: [] }, "Runs"),
    `Commit ${code(commit)}, against ${code(base.ref)} at ${code(base.commit)}.`,
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function verdictBlocks(
  { mark, label, sentence, notes }: Omit<Verdict, "tone">,
  given: string | null,
): string[] {
  const command = given ?? "";
  return [
    `## shonin receipt: ${mark} ${label}`,
    sentence.replace(`\`${command}\``, () => code(command)),
    list(notes.map(({ tone, text }) => `${tone === "caution" ? "**Caution:** " : ""}${prose(text)}`)),
  ];
}

function acceptanceOf({ accepted }: Finding, { state }: Receipt): string {
  if (accepted) return `Accepted by ${code(accepted.by)} at ${accepted.at}.`;
  return state === "done" ? "**Not fixed, and nobody was asked to accept it.**" : "**Not accepted.**";
}

function findingBlocks(finding: Finding, acceptance: string): string[] {
  const { kind, message, tests, hunks } = finding;
  const more = tests.length > mostNames ? ["and more"] : [];
  return [
    `### Finding: ${prose(findingTitle(finding))} (${code(kind)})`,
    acceptance,
    prose(message),
    list([...tests.slice(0, mostNames).map(code), ...more]),
    hunks.length > 0 ? codeBlock(clipped(hunks.map(({ patch }) => patch.trimEnd()).join("\n")), "diff") : "",
  ];
}

function summaryBlocks({ summary, conflicts }: Receipt): string[] {
  const earlier = conflicts.flatMap((conflict) =>
    conflict.summary === null || conflict.summary === summary
      ? []
      : [
          `On resolving the conflicts in ${some(conflict.paths.map(code))}:`,
          codeBlock(clipped(conflict.summary), "text"),
        ],
  );
  const blocks = [...(summary === null ? [] : [codeBlock(clipped(summary), "text")]), ...earlier];
  return blocks.length === 0 ? [] : [`### ${summaryHeading}`, ...blocks];
}

function personBlocks({ plan, approval }: Receipt): string[] {
  return [
    ...(plan?.by && plan.text
      ? [`The plan, as ${code(plan.by)} edited it:`, codeBlock(clipped(plan.text), "text")]
      : []),
    ...(approval?.note
      ? [`${code(approval.by)} approved it with this note:`, codeBlock(clipped(approval.note), "text")]
      : []),
  ];
}

function facts(receipt: Receipt): string[] {
  const { id, project, plan, approval, base, commit, branch, command, agent, attempts } = receipt;
  const approved = approval ? `approved by ${code(approval.by)} at ${approval.at}` : "not approved";
  return [
    `Task: ${code(id)} of ${code(project)}, started by ${code(receipt.createdBy)} at ${receipt.createdAt}`,
    plan && `Plan: revision ${plan.revision}, ${code(plan.hash)}, ${approved}`,
    ...receipt.interventions.map(describeIntervention),
    `Base: ${code(base.ref)} at ${code(base.commit)}`,
    receipt.after && `Builds on: task ${code(receipt.after)}`,
    commit && `Commit: ${code(commit)}${branch ? ` on ${code(branch)}` : ""}`,
    ...receipt.copies.map(describeCopy),
    command && `Command: ${code(command)}`,
    `Agent: ${code(`${agent.name} ${agent.version ?? "(version unknown)"}`)}, ${plural(attempts, "attempt")}`,
    `Cost: ${describeAmount({ ...receipt, agent: { ...agent, login: null } })}`,
    ...describeLacks(agent).map((lack) => `**Caution:** ${prose(lack)}`),
  ].filter((fact) => fact !== null);
}

function describeCopy({ purpose, commit }: Receipt["copies"][number]): string {
  const lead = purpose === "merged" ? "Merged as" : "Signed as";
  return `${lead} ${code(commit)}, which differs from that commit only in message, committer and signature`;
}

function describeIntervention(intervention: Intervention): string {
  const { at } = intervention;
  switch (intervention.type) {
    case "replied":
      return `${code(intervention.by)} gave the agent more instructions at ${at}`;
    case "plan_edited":
      return `${code(intervention.by)} wrote revision ${intervention.revision} of the plan at ${at}`;
    case "rewound":
      return `${code(intervention.by)} went back to ${code(intervention.commit.slice(0, 7))} at ${at}`;
    case "taken_over":
      return `${code(intervention.by)} took over the agent's folder at ${at}, and may have edited it`;
    case "delivery_restored":
      return `${code(intervention.by)} went back to the earlier commit at ${at}, after further work was cancelled`;
    case "findings_refused":
      return `${code(intervention.by)} refused ${code(intervention.commit.slice(0, 7))} at ${at}, for ${some(intervention.kinds.map(code))}`;
    case "settings_changed":
      return `${code(intervention.by)} changed ${describeChanges(intervention.changes)} at ${at}`;
    case "settings_adopted":
      return `The settings of ${code(intervention.from)} changed ${describeChanges(intervention.changes)} at ${at}`;
    case "commits_taken_in": {
      const commits = intervention.commits.map(
        ({ commit, author }) => `${code(commit.slice(0, 7))} by ${code(author)}`,
      );
      return `Took in ${some(commits) || "a reset"} from ${code(intervention.branch)} at ${at}`;
    }
    case "rebased": {
      const { onto, conflicts } = intervention;
      const resolved = conflicts.length > 0 ? `, with conflicts in ${some(conflicts.map(code))}` : "";
      return `Rebased onto ${code(onto.slice(0, 7))} at ${at}${resolved}`;
    }
  }
}

function describeChanges(changes: Extract<Intervention, { type: "settings_changed" }>["changes"]): string {
  const value = (json: string): string => code(cutMiddle(json, longestValue));
  return changes
    .map(({ key, from, to }) =>
      from === null || to === null ? code(key) : `${code(key)} from ${value(from)} to ${value(to)}`,
    )
    .join(", and ");
}

function some(items: string[]): string {
  return items.slice(0, mostNames).join(", ") + (items.length > mostNames ? " and more" : "");
}

type Runs = Pick<
  Receipt,
  "verification" | "earlierBaselines" | "baseline" | "testRuns" | "auditRuns" | "checks"
>;

function runBlocks(receipt: Runs, title: string): string[] {
  const { earlierBaselines, baseline, testRuns, auditRuns } = receipt;
  const row = (name: string, run: TestRun): string[] => runRow(name, run, maySayPassed(receipt));
  const rows = [
    ...earlierBaselines.map((run) => row("Earlier baseline", run)),
    ...(baseline?.run ? [row("Baseline", baseline.run)] : []),
    ...testRuns.map((run, index) => row(`Test run ${index + 1}`, run)),
    ...auditRuns.map((run) => row(runPurposes[run.purpose], run)),
    ...receipt.checks.map((check) => [
      `Check ${code(check.name)}`,
      code(check.commit.slice(0, 7)),
      cell(cutMiddle(check.command, longestValue)),
      describeCheckStatus(check, maySayPassed(receipt)),
      "",
      `${(check.durationMs / 1000).toFixed(1)} s`,
      "",
    ]),
  ];
  if (rows.length === 0) return [];
  const head = ["Run", "Commit", "Command", "Outcome", "Tests", "Time", "Held by"];
  const table = [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return [`### ${title}`, table.join("\n")];
}

function runRow(name: string, run: TestRun, maySayPassed: boolean): string[] {
  return [
    name,
    code(run.commit.slice(0, 7)),
    cell(cutMiddle(run.command, longestValue)),
    describeOutcome(run, maySayPassed) +
      (run.exitCode !== null && maySayPassed ? `, exit code ${run.exitCode}` : ""),
    describeCounts(run, maySayPassed),
    `${(run.durationMs / 1000).toFixed(1)} s`,
    describeContainment({ backend: run.containment, isIsolated: run.isIsolated }),
  ];
}

function previewBlocks({ id, preview }: Receipt): string[] {
  if (!preview) return [];
  const { commit, problem, baseProblem, shots } = preview;
  const title = `### Screenshots of ${code(commit.slice(0, 7))}`;
  if (problem !== null) return [title, `**Nothing was looked at.** ${prose(problem)}`];
  const items = shots.map((shot) => {
    const { length } = findingsIn(preview, shot);
    const found = length > 0 ? plural(length, "finding") : "no new finding";
    const pictures = picturesOf(shot).map(({ side, artifact }) => `${side} ${code(artifact.slice(0, 12))}`);
    return `${code(shot.path)} at ${code(shot.viewport)}: ${found}, ${describeChange(shot)} (${pictures.join(", ")})`;
  });
  return [
    title,
    baseProblem === null ? "" : `**The base was not looked at.** ${prose(baseProblem)}`,
    list(items),
    `${code(`shonin show ${id} --shots DIR`)} saves the pictures.`,
  ];
}

function list(items: string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

function clipped(text: string): string {
  if (text.length <= longestBlock) return text;
  return `${text.slice(0, longestBlock).toWellFormed()}\n[cut here; the receipt's JSON has the rest]`;
}
