import type { WorkerStatus } from "@shonin/core/api/workers";
import { describeBackend, warnOfWorkers } from "@shonin/core/run/workers";
import { firstLine } from "@shonin/core/text/clean";
import type { Command } from "commander";
import { connect } from "../daemon/connect.ts";
import { columns, table } from "../terminal/layout.ts";
import { print, printJson, warn } from "../terminal/output.ts";
import { bold, cyan, dim, red, yellow } from "../terminal/style.ts";
import { ago } from "../views/time.ts";

const stateStyles = { working: cyan, draining: yellow, stopped: dim, lost: red };

export const examples = ["shonin workers", "shonin workers --json"];

export function define(command: Command): void {
  command.option("--json", "Print an array of workers").action(listWorkers);
}

async function listWorkers({ json }: { json?: boolean }): Promise<void> {
  const { client } = await connect();
  const { items: workers } = await client.listWorkers();
  if (json) printJson(workers);
  else print(...(process.stdout.isTTY ? forTerminal(workers) : workers.map(forPipe)));
  const warning = warnOfWorkers(workers);
  if (warning) warn(`${warning} Start one with \`shonin worker\`.`);
}

function forTerminal(workers: WorkerStatus[]): string[] {
  if (workers.length === 0) return [];
  const [heading = "", ...rows] = table([
    ["WORKER", "STATE", "STEPS", "BACK END", "HEARTBEAT"].map(dim),
    ...workers.map((worker) => [
      bold(worker.id),
      stateStyles[worker.state](worker.state),
      `${worker.steps.length}/${worker.concurrency}`,
      describeBackend(worker),
      dim(ago(worker.seenAt)),
    ]),
  ]);
  return [heading, ...workers.flatMap(({ steps }, index) => [rows[index] ?? "", ...steps.map(stepLine)])];
}

function stepLine({ task, step, title }: WorkerStatus["steps"][number]): string {
  const lead = `  ${task}  ${step}  `;
  return (
    lead + dim(firstLine(title.replaceAll("\t", " "), Math.max(12, columns(process.stdout) - lead.length)))
  );
}

function forPipe(worker: WorkerStatus): string {
  const { id, host, state, concurrency, seenAt } = worker;
  const steps = worker.steps.map(({ task, step }) => `${task}:${step}`).join(",");
  return [id, host, state, concurrency, describeBackend(worker), seenAt, steps].join("\t");
}
