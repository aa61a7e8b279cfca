import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { createClient } from "@shonin/client/client";
import type { Daemon } from "./daemon.ts";
import { addProject, agentLine, approve, plan, settle } from "./shell-tasks.ts";

/** A task's stream, whose agent says what it is told to. Nothing has been said past `after`. */
export type LiveStream = {
  url: string;
  token: string;
  id: string;
  after: number;
  /** Takes lines that `agentLine` made. */
  say(lines: string): void;
  end(): Promise<void>;
};

export type Listener = {
  /** The milliseconds from the agent saying `texts` to this client having them all. Throws if any differs. */
  time(texts: string[]): Promise<number>;
  leave(): void;
};

/** The agent is `cat`, reading a named pipe. */
export async function openTaskStream(daemon: Daemon): Promise<LiveStream> {
  const path = join(daemon.folder, `pipe-${performance.now()}`);
  execFileSync("mkfifo", [path]);
  const id = await plan(daemon, await addProject(daemon, `cat ${path}`));
  await approve(daemon, id);
  const pipe = createWriteStream(path);
  await once(pipe, "open");
  const { url, token, client } = daemon;
  return {
    url,
    token,
    id,
    after: (await client.getTask(id)).seq,
    say: (lines) => void pipe.write(lines),
    async end() {
      pipe.end();
      await settle(daemon, id, "done");
    },
  };
}

/** The floor. With `file`, lines are synced to it before they are sent. */
export async function openBareStream(file?: string): Promise<LiveStream> {
  const script = fileURLToPath(new URL("bare-stream.mjs", import.meta.url));
  const child = spawn(process.execPath, [script, file ?? ""], { stdio: ["pipe", "pipe", "inherit"] });
  const [url] = await once(createInterface({ input: child.stdout }), "line");
  return {
    url,
    token: "none",
    id: "bare",
    after: 0,
    say: (lines) => void child.stdin.write(lines),
    async end() {
      child.stdin.end();
      await once(child, "exit");
    },
  };
}

/** Follows with the client that the CLI and the page use. */
export async function listen({ url, token, id, after, say }: LiveStream): Promise<Listener> {
  const leaving = new AbortController();
  let onConnection = (): void => {};
  const connected = new Promise<void>((resolve) => {
    onConnection = resolve;
  });
  const client = createClient({ url: () => url, token });
  const frames = client.followTask(id, { after, signal: leaving.signal, onConnection });
  let next = frames.next();
  await Promise.race([connected, next]);

  async function hear(): Promise<string> {
    while (true) {
      const { done, value } = await next;
      if (done) throw new Error("The stream ended before the agent's last line.");
      next = frames.next();
      if (value.type === "agent_text") return value.text;
    }
  }

  return {
    async time(texts) {
      const lines = texts.map(agentLine).join("");
      const start = performance.now();
      say(lines);
      for (const text of texts) {
        const heard = await hear();
        if (heard !== text) throw new Error(`Expected the line "${text}"; got "${heard}".`);
      }
      return performance.now() - start;
    },
    leave: () => leaving.abort(),
  };
}

/** Different lines of 300 bytes. */
export function numberedLines(count: number): string[] {
  return Array.from({ length: count }, (_, line) => `Line ${line} `.padEnd(300, "of what an agent says "));
}
