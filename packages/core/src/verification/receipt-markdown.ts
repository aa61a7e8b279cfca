import type { Finding } from "../api/evidence.ts";
import type { Intervention, Receipt } from "../api/receipt.ts";
import type { TestRun } from "../api/test-run.ts";
import { describeContainment } from "../run/containment.ts";
import { describeLacks } from "../task/advice.ts";
import { describeAmount } from "../task/cost.ts";
import { plural } from "../text/plural.ts";
import { code, codeBlock, prose } from "./receipt-text.ts";
import { describeChange, findingsIn, picturesOf } from "./shots.ts";
import { describeCounts, describeVerdict, findingTitle, runPurposes } from "./verdict.ts";

// A forge limits a pull request's description, so long text is left to the JSON.
const longestBlock = 3000;
const mostNames = 10;

/** The receipt for a pull request. Nothing that a prompt, a test or an agent wrote can act as markup. */
export function receiptMarkdown(receipt: Receipt): string {
  const blocks = [
    ...verdictBlocks(receipt),
    ...receipt.findings.flatMap((finding) => findingBlocks(finding, receipt)),
    "### Task",
    codeBlock(clipped(receipt.prompt), "text"),
    list(facts(receipt)),
    ...runBlocks(receipt),
    ...previewBlocks(receipt),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function verdictBlocks(receipt: Receipt): string[] {
  const { mark, label, sentence, notes } = describeVerdict(receipt);
  const command = receipt.verification?.kind === "server" ? receipt.verification.command : "";
  return [
    `## shonin receipt: ${mark} ${label}`,
    sentence.replace(`\`${command}\``, () => code(command)),
    list(notes.map(({ tone, text }) => `${tone === "caution" ? "**Caution:** " : ""}${prose(text)}`)),
  ];
}

function findingBlocks(finding: Finding, { state }: Receipt): string[] {
  const { kind, message, tests, hunks, accepted } = finding;
  const open = state === "done" ? "**Not fixed, and nobody was asked to accept it.**" : "**Not accepted.**";
  const more = tests.length > mostNames ? ["and more"] : [];
  return [
    `### Finding: ${prose(findingTitle(finding))} (${code(kind)})`,
    accepted ? `Accepted by ${code(accepted.by)} at ${accepted.at}.` : open,
    prose(message),
    list([...tests.slice(0, mostNames).map(code), ...more]),
    hunks.length > 0 ? codeBlock(clipped(hunks.map(({ patch }) => patch.trimEnd()).join("\n")), "diff") : "",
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
    commit && `Commit: ${code(commit)}${branch ? ` on ${code(branch)}` : ""}`,
    command && `Command: ${code(command)}`,
    `Agent: ${code(`${agent.name} ${agent.version ?? "(version unknown)"}`)}, ${plural(attempts, "attempt")}`,
    `Cost: ${describeAmount({ ...receipt, agent: { ...agent, login: null } })}`,
    ...describeLacks(agent).map((lack) => `**Caution:** ${prose(lack)}`),
  ].filter((fact) => fact !== null);
}

function describeIntervention(intervention: Intervention): string {
  const { type, at } = intervention;
  if (type === "replied") return `${code(intervention.by)} gave the agent more instructions at ${at}`;
  if (type === "taken_over")
    return `${code(intervention.by)} took over the agent's folder at ${at}, and may have edited it`;
  const { onto, conflicts } = intervention;
  const named = conflicts.slice(0, mostNames).map(code).join(", ");
  const more = conflicts.length > mostNames ? " and more" : "";
  const resolved = conflicts.length > 0 ? `, with conflicts in ${named}${more}` : "";
  return `Rebased onto ${code(onto.slice(0, 7))} at ${at}${resolved}`;
}

function runBlocks({ baseline, testRuns, auditRuns }: Receipt): string[] {
  const rows = [
    ...(baseline?.run ? [runRow("Baseline", baseline.run)] : []),
    ...testRuns.map((run, index) => runRow(`Test run ${index + 1}`, run)),
    ...auditRuns.map((run) => runRow(runPurposes[run.purpose], run)),
  ];
  if (rows.length === 0) return [];
  const head = ["Run", "Commit", "Outcome", "Tests", "Time", "Held by"];
  const table = [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return ["### Runs by the server", table.join("\n")];
}

function runRow(name: string, run: TestRun): string[] {
  return [
    name,
    code(run.commit.slice(0, 7)),
    run.outcome.replaceAll("_", " ") + (run.exitCode === null ? "" : `, exit code ${run.exitCode}`),
    describeCounts(run.counts),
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
