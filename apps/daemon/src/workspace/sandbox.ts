import type { Output } from "@shonin/core/api/events";
import type { Settings } from "@shonin/core/project/settings";
import type { Redactor } from "@shonin/core/text/redact";
import type { Base } from "../git/base.ts";
import type { Mirror } from "../git/mirror.ts";
import { openWorkspace, type Workspace } from "../git/workspace.ts";
import type { Host } from "./host.ts";
import { type Isolation, isolate } from "./isolation.ts";

/** All that it takes to run a project's commands. It knows nothing of tasks, the store or the queue. */
export type Sandbox = Isolation & {
  host: Host;
  mirror: Mirror;
  base: Base;
  settings: Settings;
  env: Record<string, string>;
  redactor: Redactor;
  /** The folders of the accounts, which the project's commands must not see. */
  logins: string[];
  /** Tells apart the project's test runs on this machine, from 0. */
  slot: number;
  emit(output: Output): Promise<void>;
  /** Stops whatever is running. */
  signal: AbortSignal;
};

export function openSandbox(given: Omit<Sandbox, keyof Isolation>): Sandbox {
  const { host, mirror, settings, logins } = given;
  const { runner, home, env, cli, places, stepUser } = host;
  // The worker's checkout may be closed to another user, and could then not be mounted.
  const checkout = mirror.localFolder && !stepUser ? [mirror.localFolder] : [];
  const needed = [places.tools, ...cli, mirror.objectsFolder, ...checkout];
  return { ...given, ...isolate(runner, { home, env, needed, logins, settings }, stepUser) };
}

export function workspaceAt({ mirror, base, signal }: Sandbox, root: string): Workspace {
  return openWorkspace(mirror, root, base.commit, { ref: base.ref, signal });
}
