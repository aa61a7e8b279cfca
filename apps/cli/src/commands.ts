import type { Command } from "commander";

export type BuildProgram = (args: string[]) => Promise<Command>;

export type CommandFile = {
  examples: string[];
  /** Adds the command's arguments, flags and action. */
  define(command: Command, buildProgram: BuildProgram): void;
};

type Entry = [name: string, summary: string, load: () => Promise<CommandFile>];

/** Every command, under its heading in the help. A new one is a line here and a file in commands/. */
export const commands: Record<string, Entry[]> = {
  "Start here": [
    ["demo", "See a whole task, with a scripted model and no account", () => import("./commands/demo.ts")],
    ["run", "Take a task from plan to tested branch", () => import("./commands/run.ts")],
    ["verify", "Test and audit any branch, with no daemon or agent", () => import("./commands/verify.ts")],
    ["ask", "Ask about the repository, and change nothing", () => import("./commands/ask.ts")],
    ["doctor", "Check that everything a task needs is in place", () => import("./commands/doctor.ts")],
    ["init", "Write a shonin.toml for this repository", () => import("./commands/init.ts")],
  ],
  "Look at tasks": [
    ["list", "List tasks, newest first", () => import("./commands/list.ts")],
    ["show", "Show a task's state, plan and verdict", () => import("./commands/show.ts")],
    ["watch", "Follow a task, and answer when it asks", () => import("./commands/watch.ts")],
    ["logs", "Print a task's transcript and test output", () => import("./commands/logs.ts")],
    ["diff", "Print a task's changes as a patch", () => import("./commands/diff.ts")],
    ["attempts", "List a task's snapshots, with their results", () => import("./commands/attempts.ts")],
    ["open", "Open the page in your browser, signed in", () => import("./commands/open.ts")],
    ["backlog", "List the items of a Markdown backlog", () => import("./commands/backlog.ts")],
    ["stats", "Show what came of a period's tasks, and their cost", () => import("./commands/stats.ts")],
  ],
  Decide: [
    ["approve", "Approve a task's plan", () => import("./commands/approve.ts")],
    ["revise", "Send a plan back with a note", () => import("./commands/revise.ts")],
    ["reply", "Resume a parked task, or ask a done one for more", () => import("./commands/reply.ts")],
    ["say", "Tell a working agent something", () => import("./commands/say.ts")],
    ["pause", "Stop a task for now, and keep its work", () => import("./commands/pause.ts")],
    ["rewind", "Go on from an earlier attempt", () => import("./commands/rewind.ts")],
    ["accept", "Accept a commit in spite of the audit's findings", () => import("./commands/accept.ts")],
    ["attach", "Take over a parked task in the agent's own CLI", () => import("./commands/attach.ts")],
    ["cancel", "Cancel a task", () => import("./commands/cancel.ts")],
  ],
  "Take the work": [
    ["merge", "Land done tasks, tested on top of their branch", () => import("./commands/merge.ts")],
    ["pr", "Push a done task, and open a pull request", () => import("./commands/pr.ts")],
    ["checkout", "Check out a task's work in your repository", () => import("./commands/checkout.ts")],
    ["receipt", "Print what the server saw, for a pull request", () => import("./commands/receipt.ts")],
    ["recheck", "Run a done task's tests again in a new folder", () => import("./commands/recheck.ts")],
  ],
  "Set up": [
    ["project", "List, change, move and remove projects", () => import("./commands/project.ts")],
    ["account", "Choose who pays, and see spend and limits", () => import("./commands/account.ts")],
    ["login", "Use a team's server from this machine", () => import("./commands/login.ts")],
    ["logout", "Forget that server and its token", () => import("./commands/logout.ts")],
    ["mcp", "Let an editor's assistant submit and read tasks", () => import("./commands/mcp.ts")],
    ["completion", "Print a shell's completion script", () => import("./commands/completion.ts")],
  ],
  "Run a server": [
    ["serve", "Run the daemon in the foreground", () => import("./commands/serve.ts")],
    ["stop", "Stop the local daemon", () => import("./commands/stop.ts")],
    ["worker", "Run a worker for a team server", () => import("./commands/worker.ts")],
    ["workers", "List workers, with their steps and heartbeats", () => import("./commands/workers.ts")],
    ["token", "Create, list and revoke people's tokens", () => import("./commands/token.ts")],
    ["webhook", "Tell another service when a task needs you", () => import("./commands/webhook.ts")],
    ["backup", "Save the whole database in a file", () => import("./commands/backup.ts")],
    ["restore", "Load a backup into an empty database", () => import("./commands/restore.ts")],
  ],
  "Tools that need no daemon": [
    ["cap", "Run any command under a memory cap", () => import("./commands/cap.ts")],
    ["guard", "Stop Claude Code from killing itself or its shell", () => import("./commands/guard.ts")],
    ["shot", "Screenshot pages, and check their layout", () => import("./commands/shot.ts")],
    ["test", "Run the project's tests, for no verdict", () => import("./commands/test.ts")],
    ["reap", "List and end processes that were left running", () => import("./commands/reap.ts")],
  ],
};
