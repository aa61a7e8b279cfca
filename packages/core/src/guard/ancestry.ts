/** A process that a command must not kill. */
export type Ancestor = {
  role: "shell" | "agent" | "supervisor";
  /** As the command would see it. Null for one that has not started yet, or is outside its PID namespace. */
  pid: number | null;
  group: number | null;
  /** What the kernel calls it, which is what `pkill` and `killall` match. */
  name: string;
  commandLine: string;
  /** Its user's name and id, as far as they are known. */
  users: readonly string[];
  /** A function, since finding them is slow and few commands ask. */
  sockets(): readonly Socket[];
};

/** A connection counts under both of its ports, as it does for `lsof -i`. */
export type Socket = { port: number; isListening: boolean };

/** An ancestor that is known by name alone. */
export function assumed(role: Ancestor["role"], name: string, commandLine = name): Ancestor {
  return { role, pid: null, group: null, name, commandLine, users: [], sockets: () => [] };
}

/** The shell that is going to run `command`, whose own command line holds the whole of its text. */
export function shellFor(command: string, program = "bash"): Ancestor {
  const name = program.slice(program.lastIndexOf("/") + 1);
  return assumed("shell", name, `${program} -c ${command}`);
}

/** That, and the longer line that Claude Code makes of it. Unless `$SHELL` is bash or zsh, it may take either. */
export function claudeShellsFor(command: string, userShell = ""): Ancestor[] {
  const programs = /\/(bash|zsh)$/.test(userShell) ? [userShell] : ["/bin/bash", "/bin/zsh"];
  const line = `source ~/.claude/shell-snapshots/snapshot.sh && eval '${command}' && pwd -P`;
  return [shellFor(command), ...programs.map((program) => shellFor(line, program))];
}
