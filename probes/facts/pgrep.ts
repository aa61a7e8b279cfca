import { randomUUID } from "node:crypto";
import type { Context } from "../context.ts";
import type { Finding, Probe } from "../probe.ts";
import { versionOf } from "../tools.ts";

export const pgrep: Probe = {
  name: "pgrep",
  fact: "`pgrep -f` matches the shell that runs it, and a parent whose arguments hold the pattern.",
  async run(context: Context): Promise<Finding> {
    // BSD's pgrep has no --version, and is skipped.
    const tool = await versionOf(context, "pgrep", "procps pgrep");
    // Without a last `true`, a shell may replace itself with its last command.
    const inner = `echo "shell $$"; pgrep -f no-such-server-${randomUUID()}; true`;
    const { stdout } = await context.run(["sh", "-c", `echo "parent $$"; sh -c '${inner}'; true`]);
    const listed: string[] = stdout.match(/^\d+$/gm) ?? [];
    const callers = ["shell", "parent"].map((role) => {
      const pid = new RegExp(`^${role} (\\d+)$`, "m").exec(stdout)?.[1];
      if (!pid) throw new Error(`Expected the pid of the ${role}; got "${stdout}"`);
      return { role, pid, isListed: listed.includes(pid) };
    });
    return {
      tool,
      saw: [
        `a name that no program has matches these pids: ${listed.join(", ") || "none"}`,
        ...callers.map(
          ({ role, pid, isListed }) => `its ${role}, ${pid}, is ${isListed ? "" : "not "}among them`,
        ),
      ],
      holds: callers.every(({ isListed }) => isListed),
    };
  },
};
