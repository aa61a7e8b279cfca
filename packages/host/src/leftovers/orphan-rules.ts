import { basename } from "node:path";
import { oldestFirst } from "../process/age.ts";
import { type Resident, treeOf } from "./census.ts";

export type Viewpoint = { self: Resident; folder: string; daemonPid: number | null };

// The kernel does not tell another process who is a subreaper, so they are known by name.
const SUBREAPER = /^(systemd|init|docker-init|podman-init|tini(-static)?|dumb-init|catatonit)$/;
const WRAPPER = /^(docker-init|podman-init|tini(-static)?|dumb-init|catatonit|bwrap)$/;
const TERMINAL_HOST = /^(tmux|screen|zellij|dtach|abduco|sshd|mosh-server|ttyd|code-server)$/i;
const AGENT = /^(claude|codex|gemini|opencode|aider|cursor-agent|copilot|goose)$/;
const AGENT_PACKAGE = /\/@(anthropic-ai\/claude-code|openai\/codex|google\/gemini-cli)\//;
const INTERPRETER = /^(node|bun|python[\d.]*)$/i;
const DAEMON = /(^|[/ ])shonin(\.js)? serve( |$)/;

/** The judge says why a process is no orphan to end, as words that follow its pid. Null for one that is. */
export function createJudge(
  rows: Resident[],
  { self, folder, daemonPid }: Viewpoint,
): (row: Resident) => string | null {
  const byPid = new Map(rows.map((row) => [row.pid, row]));
  const lineage = new Set([self]);
  for (const { parent } of lineage) lineage.add(byPid.get(parent) ?? self);
  // A caller under `shonin cap` is in a run itself, and may end what it left there.
  const isMarked = ({ runId }: Resident): boolean => runId !== null && runId !== self.runId;
  // One that cleared its environment is still in its step's session.
  const stepSessions = new Set(rows.filter(isMarked).map(({ session }) => session));
  stepSessions.delete(self.session);

  function roleOf(row: Resident): string | null {
    if (row.pid === daemonPid || DAEMON.test(row.command)) return "shonin's daemon, which `shonin stop` ends";
    if (isMarked(row) || stepSessions.has(row.session)) return "part of a step that shonin runs";
    if (TERMINAL_HOST.test(programOf(row))) return "a host of terminals";
    if (AGENT.test(programOf(row)) || AGENT_PACKAGE.test(scriptOf(row))) return "a coding agent";
    return null;
  }

  return (row) => {
    if (row === self) return "is this command";
    if (lineage.has(row)) return "is an ancestor of this command";
    if (row.uid !== self.uid) return "belongs to another user";
    const role = roleOf(row);
    if (role) return `is ${role}`;
    if (!isWithin(row.cwd, folder)) return `works in ${row.cwd ?? "a hidden folder"}, outside ${folder}`;

    const parent = byPid.get(row.parent);
    if (row.parent !== 1 && !(parent && SUBREAPER.test(programOf(parent))))
      return `still has its parent, ${row.parent}`;
    if (row.parent === self.parent && row.group === self.group) return "is in this command's own pipeline";
    // These have init for a parent because it started them.
    const siblings = rows.filter((each) => each.parent === row.parent);
    if (parent && WRAPPER.test(programOf(parent)) && isOldest(row, siblings))
      return "is its container's main process";
    const colleagues = rows.filter(({ service }) => service === row.service);
    if (row.service && isOldest(row, colleagues)) return `is the service ${basename(row.service)}`;

    for (const member of treeOf(row, rows).slice(1)) {
      const hosted = roleOf(member);
      if (hosted) return `hosts ${member.pid}, ${hosted}`;
      if (member.terminal && member.terminal !== row.terminal) return `hosts the terminal of ${member.pid}`;
    }
    return null;
  };
}

function isWithin(path: string | null, folder: string): boolean {
  return path !== null && `${path}/`.startsWith(folder.replace(/\/?$/, "/"));
}

function isOldest(row: Resident, others: Resident[]): boolean {
  return others.every((other) => oldestFirst(row, other) <= 0);
}

function programOf(row: Resident): string {
  return basename(scriptOf(row)).replace(/(:|\.[cm]?js|\.exe)$/, "");
}

/** What it runs: the first word, or the script that an interpreter was given. */
function scriptOf({ command }: Resident): string {
  const [first = "", ...rest] = command.split(" ");
  return (INTERPRETER.test(basename(first)) && rest.find((word) => !word.startsWith("-"))) || first;
}
