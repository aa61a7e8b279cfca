import type { Containment } from "@shonin/core/run/containment";
import type { TaskRecord } from "@shonin/core/task/record";
import type { Redactor } from "@shonin/core/text/redact";
import type { Run } from "@shonin/host/run/types";
import type { Mirror } from "../git/mirror.ts";
import { openWorkspace, type Workspace } from "../git/workspace.ts";
import type { Services } from "../services.ts";
import type { Bench } from "./bench.ts";
import { isolate } from "./isolation.ts";
import type { OutputLog } from "./output-log.ts";

/** Where a project's commands run, and with what. A step has one, and so has each check beside the steps. */
export type Site = {
  readonly task: TaskRecord;
  /** Holds the workspace's folders. */
  root: string;
  workspace: Workspace;
  mirror: Mirror;
  env: Record<string, string>;
  redactor: Redactor;
  run: Run;
  containment: Containment;
  output: Pick<OutputLog, "emit">;
  /** Aborts when the task is cancelled, the lease is lost, or the worker stops. */
  signal: AbortSignal;
};

export const noOutput: Site["output"] = { emit: async () => {} };

export async function openSite(
  { home, repositories }: Services,
  { runner, tools }: Bench,
  given: Pick<Site, "task" | "root" | "env" | "redactor" | "output" | "signal">,
): Promise<Site> {
  const mirror = await repositories.mirrorWith(given.task, given.task.commit);
  const site = {
    ...given,
    mirror,
    containment: runner.containment,
    run: isolate(runner, { home, tools, mirror }),
  };
  return moveTo(site, given.root);
}

export function moveTo(site: Omit<Site, "workspace">, root: string): Site {
  return { ...site, root, workspace: openWorkspace(site.mirror, root, site.task.base.commit) };
}
