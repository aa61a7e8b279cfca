import { type ChildProcess, fork } from "node:child_process";
import { spawnerProgram } from "../assets.ts";

export type Request = {
  id: number;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  input: Buffer | string;
  timeout: number;
};

export type Ended = {
  failed: boolean;
  code?: string;
  shortMessage?: string;
  stdout?: Uint8Array;
  stderr?: Uint8Array;
};

type Spawner = { child: ChildProcess; pending: Map<number, (ended: Ended) => void> };

const idleMs = 30_000;
let current: Spawner | null = null;
let lastId = 0;

/**
 * Runs git from a small process of its own. Forking costs in proportion to the parent's memory: from a daemon
 * that holds PGlite it stalls the event loop for about 10 ms, and a task runs git some fifty times.
 */
export function spawnGit(request: Omit<Request, "id">): Promise<Ended> {
  current ??= startSpawner();
  const { child, pending } = current;
  const id = ++lastId;
  child.channel?.ref();
  return new Promise((resolve) => {
    pending.set(id, resolve);
    child.send({ id, ...request });
  });
}

function startSpawner(): Spawner {
  const child = fork(spawnerProgram, {
    env: {},
    execArgv: [],
    cwd: "/",
    stdio: "ignore",
    serialization: "advanced",
  });
  const pending: Spawner["pending"] = new Map();
  const idle = setTimeout(() => pending.size === 0 && retire(), idleMs).unref();
  const spawner = { child, pending };

  function retire(): void {
    if (current === spawner) current = null;
    if (child.connected) child.disconnect();
    for (const settle of pending.values())
      settle({ failed: true, shortMessage: "The process that ran git died." });
    pending.clear();
  }

  child.on("message", ({ id, ...ended }: Ended & { id: number }) => {
    pending.get(id)?.(ended);
    pending.delete(id);
    idle.refresh();
    if (pending.size === 0) child.channel?.unref();
  });
  child.on("error", retire).on("disconnect", retire).unref();
  return spawner;
}
