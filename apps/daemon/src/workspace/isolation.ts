import type { Limits, RunResult } from "@shonin/core/run/result";
import type { Command, Run, Runner } from "@shonin/host/run/types";
import { pnpmStoreVariables } from "./pnpm-store.ts";
import { layersOf, readOverlays } from "./private-copy.ts";
import { handOver, moveHome, type StepUser } from "./step-user.ts";
import { type Offline, takeOffline } from "./view/offline.ts";
import { isWithin } from "./view/paths.ts";
import { explainRefusal } from "./view/refusal.ts";
import { withoutSigning } from "./view/signing.ts";
import { type Role, type Surroundings, sshAgentFor, userHome, viewFor } from "./view/view.ts";

export type Isolation = {
  /** For the project's own commands, which see no agent's login. */
  run: Run;
  runAgent: Run;
  /** For a command that nobody has approved. It needs isolation. */
  runOffline(command: Command, limits: Limits, offline: Offline): Promise<RunResult>;
  /** A failure's message, with what to set if its output shows that isolation caused it. */
  explain(message: string, output?: string): string;
};

/** Runs commands that write only to their own folders and their tools' caches, and see no credentials. */
export function isolate(
  { run, containment: { isIsolated } }: Runner,
  ofWorker: Surroundings,
  user: StepUser | null = null,
): Isolation {
  const surroundings = user ? seenBy(user, ofWorker) : ofWorker;

  async function prepare(given: Command, role: Role, offline?: Offline): Promise<Command> {
    const moved = user ? { ...given, env: moveHome(given.env, userHome(ofWorker), user) } : given;
    const { command, made } = isIsolated
      ? await confine(moved, surroundings, role, offline)
      : { command: moved, made: [] };
    if (user) await handOver([command.cwd, ...made], user);
    return { ...command, outlivesChildren: role === "agent" };
  }

  return {
    run: async (command, limits) => run(await prepare(command, "project"), limits),
    runAgent: async (command, limits) => run(await prepare(command, "agent"), limits),
    async runOffline(command, limits, offline) {
      if (!isIsolated) throw new Error("Only isolation can take a command offline.");
      return run(await prepare(command, "project", offline), limits);
    },
    explain(message, output = message) {
      const isExplained = message.includes("`access = {");
      const refusal = isIsolated && !isExplained && explainRefusal(output, surroundings);
      return refusal ? `${message} ${refusal}` : message;
    },
  };
}

async function confine(
  command: Command,
  given: Surroundings,
  role: Role,
  offline?: Offline,
): Promise<{ command: Command; made: string[] }> {
  const surroundings = offline ? { ...given, settings: { ...given.settings, access: {} } } : given;
  const { SSH_AUTH_SOCK: _socket, CLAUDE_CODE_TMPDIR: _moved, ...kept } = command.env;
  const socket = sshAgentFor(surroundings);
  const env = {
    ...kept,
    ...(socket && { SSH_AUTH_SOCK: socket }),
    // The folder that it names is read-only. Codex will not work from a home inside it, so it is not /tmp.
    ...(kept.TMPDIR && { TMPDIR: "/var/tmp" }),
    // Chrome keeps crash reports beside its usual profile, and exits if it cannot.
    CHROME_CONFIG_HOME: "/var/tmp/chrome",
    ...withoutSigning(surroundings, kept),
    ...(await pnpmStoreVariables(command.cwd, kept, surroundings.settings)),
  };
  const { view, made } = viewFor({ ...command, env }, surroundings, role);
  const overlays = await readOverlays(command.cwd);
  const usual = { ...view, overlays };
  const seen = offline ? takeOffline(usual, command, userHome(surroundings), offline) : usual;
  const layers = seen.overlays?.length ? [layersOf(command.cwd)] : [];
  return { command: { ...command, env, view: seen }, made: [...made, ...layers] };
}

/** The worker's own credentials are closed to another user already, and bubblewrap could not reach them to hide them. */
function seenBy({ home }: StepUser, surroundings: Surroundings): Surroundings {
  const logins = surroundings.logins.filter((path) => isWithin(path, home));
  return { ...surroundings, env: { HOME: home }, logins, isOtherUser: true };
}
