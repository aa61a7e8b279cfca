import { homedir } from "node:os";
import type { Client } from "@shonin/client/client";
import type { TaskEvent } from "@shonin/core/api/events";
import type { Task } from "@shonin/core/api/task";
import type { SettingsPatch } from "@shonin/core/project/settings";
import { secretsInVariables } from "@shonin/core/secrets/variables";
import { adviseOnPark } from "@shonin/core/task/advice";
import { describeBudget } from "@shonin/core/task/budget";
import { describeAmount } from "@shonin/core/task/cost";
import { describeWaiting } from "@shonin/core/task/narrate";
import { isSettled } from "@shonin/core/task/states";
import { firstLine } from "@shonin/core/text/clean";
import { plural } from "@shonin/core/text/plural";
import { createRedactor } from "@shonin/core/text/redact";
import { summariseRun } from "@shonin/core/verification/verdict";
import { type Check, ok, problem, warning } from "./checks.ts";
import { onStage } from "./demo/stage.ts";
import { taskEvents } from "./follow/stream.ts";
import { agentName } from "./views/settings.ts";

export type LiveCheck = {
  settings: SettingsPatch;
  signal: AbortSignal;
  /** Asked before anything is billed. */
  maySpend(question: string): Promise<boolean>;
  report(check: Check): void;
};

const prompt = "Make the tests of median.mjs pass. Change only that file, and ask no questions.";
const ceilings = { budgetUsd: 0.5, budgetTokens: 200_000, maxAttempts: 2, agentTimeout: "5m" };
/** Any other would join this daemon to the user's database or server. */
const keptOfOurs = /^SHONIN_(\w+_BIN|ACCOUNT_VARIABLES|ISOLATION)$/;

/** Takes a tiny task to its verdict with this shell's own login, and reports each stage as it ends. */
export function runLiveCheck(live: LiveCheck): Promise<void> {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !name.startsWith("SHONIN_") || keptOfOurs.test(name),
  );
  return onStage(
    () => Object.fromEntries(inherited),
    (client, repo) => runStages(client, repo, live),
  );
}

/** Leaves out secrets, e-mail addresses and the home folder's name, so that the text can go into a bug report. */
export function fitToShare(text: string): string {
  const masked = createRedactor(secretsInVariables(process.env))
    .redact(text)
    .replace(/\bsk-[\w*-]{8,}/g, "[redacted]")
    .replace(/[\w.+-]{1,64}@[a-z][\w-]*(\.[\w-]+)+/gi, "[e-mail address]");
  return homedir() === "/" ? masked : masked.replaceAll(homedir(), "~");
}

async function runStages(client: Client, repo: string, live: LiveCheck): Promise<void> {
  const { signal, report } = live;
  const isClaude = (live.settings.agent ?? "claude") === "claude";
  const settings = { ...ceilings, ...(isClaude && { model: "haiku" }), ...live.settings };
  const project = (await client.createProject({ repo, settings })).id;
  const terms = await client.dryRun({ project });
  if (terms.agent.problem !== null) return report(problem("Login", terms.agent.problem));
  const login = terms.agent.login ?? "the agent's own login";
  if (!(await live.maySpend(`Bill a tiny task to ${login}? It stops at ${describeBudget(terms)}.`)))
    return report(warning("Login", "Not tried, as you asked."));
  signal.throwIfAborted();
  report(ok("Login", `${agentName(terms.agent)}, with ${login}`));

  const events: TaskEvent[] = [];
  let task = await untilStopped(client, await client.createTask({ project, prompt }), events, signal);
  report(checkPlan(task, events));
  if (task.state === "awaiting_approval" && task.plan) {
    const planned = events.length;
    task = await untilStopped(
      client,
      await client.approve(task.id, { planHash: task.plan.hash }),
      events,
      signal,
    );
    for (const check of checkWork(task, events.slice(planned))) report(check);
  }
  for (const check of checkOutput(events)) report(check);
  report((task.costUsd === null && !task.tokens ? warning : ok)("Cost", describeAmount(task)));
}

/** A wait for the provider can take days, so it ends the check too. */
async function untilStopped(
  client: Client,
  from: Task,
  seen: TaskEvent[],
  signal: AbortSignal,
): Promise<Task> {
  for await (const event of taskEvents(client, from.id, { after: from.seq, until: "settled", signal })) {
    if (event.type === "pruned") continue;
    seen.push(event);
    if (event.type === "waiting_began" && event.until !== null) break;
  }
  return client.getTask(from.id);
}

function checkPlan(task: Task, events: TaskEvent[]): Check {
  if (!task.plan) return problem("Plan", whyStopped(task, events));
  const model = events.findLast((event) => event.type === "agent_session")?.model ?? "The model";
  return ok("Plan", `${model} wrote ${plural(task.plan.text.split("\n").length, "line")}`);
}

function checkWork(task: Task, events: TaskEvent[]): Check[] {
  if (task.attempts === 0) return [problem("Work", whyStopped(task, events))];
  const calls = events.filter(({ type }) => type === "tool_call").length;
  const run = task.testRuns.at(-1);
  return [
    ok("Work", `${plural(calls, "tool call")} in ${plural(task.attempts, "attempt")}`),
    ...(run ? [(run.outcome === "passed" ? ok : problem)("Tests", summariseRun(run))] : []),
    task.verification?.kind === "server"
      ? ok("Verdict", `Verified by the server, and pushed to ${task.branch}`)
      : problem("Verdict", whyStopped(task, events)),
  ];
}

function checkOutput(events: TaskEvent[]): Check[] {
  const denied = events.filter((event) => event.type === "tool_denied");
  const [unknown, ...more] = events.filter((event) => event.type === "agent_raw");
  return [
    ...denied.map(({ tool, summary, reason }) => warning("Denied", `${tool} ${summary}: ${reason}`)),
    ...(unknown
      ? [
          warning(
            "Output",
            `shonin does not know ${plural(more.length + 1, "line")}, such as: ${firstLine(unknown.text, 200)}`,
          ),
        ]
      : []),
  ];
}

function whyStopped({ parked, waiting, state }: Task, events: TaskEvent[]): string {
  if (parked) return `${adviseOnPark(parked).title}: ${parked.message.slice(0, 1000)}`;
  if (!waiting || isSettled(state)) return `The task is ${state}, and not verified.`;
  const said = events.findLast((event) => event.type === "agent_stderr")?.text ?? "";
  return `${describeWaiting(waiting)}. ${said.slice(0, 1000)}`.trim();
}
