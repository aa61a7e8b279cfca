import { join } from "node:path";
import { portVariable } from "@shonin/core/project/services";
import type { Service } from "@shonin/core/project/settings";
import { formatDuration, limitsFor } from "@shonin/core/project/units";
import { diagnose } from "@shonin/core/run/diagnose";
import type { RunResult } from "@shonin/core/run/result";
import { shellWord } from "@shonin/core/text/shell-word";
import type { Command } from "@shonin/host/run/types";
import getPort from "get-port";
import { removeTree } from "../git/disk.ts";
import { reportFile } from "./report-file.ts";
import type { Sandbox } from "./sandbox.ts";
import { temporaryOf } from "./view/view.ts";

/** With `page`, and no `ready`, it is ready once it answers a request for that path. */
export type PlannedService = Service & { page?: string; title?: string };

export type Services = {
  /** The command, started once every service is ready. They are all one run, under one cap, and end together. */
  wrap(command: Command): Command;
  /** Once that run has ended: the service that never got ready, or that failed later. */
  findTrouble(ended: RunResult): Promise<{ summary: string; log: string; wasReady: boolean } | null>;
  /** The end of what it has printed, masked. */
  logOf(name: string): Promise<string>;
  originOf(name: string): Promise<string>;
};

const longestStartMs = 120_000;
/** A command that exits 0 may have left its server in the background, as `pg_ctl start` does. */
const triesAfterExit = 20;
const logLength = 4096;
const stateName = "shonin-services";

/** Prints the address that answered. A server that listens on "localhost" gets only one of the two. */
const probe = `const { PORT: port } = process.env, [, path] = process.argv;
process.exitCode = 1;
for (const host of ["127.0.0.1", "::1"]) {
  const answered = () => { console.log(host); process.exit(0); };
  (path ? http.get({ host, port, path }, answered) : net.connect(+port, host, answered)).on("error", () => {});
}`;

/** Gives each service a free port. They keep their logs and files in the temporary folder of `folder`'s commands. */
export async function planServices(
  sandbox: Sandbox,
  folder: string,
  wanted: Record<string, PlannedService>,
): Promise<Services> {
  const { host, settings, redactor } = sandbox;
  const limits = limitsFor(settings, "test");
  const patienceMs = Math.min(longestStartMs, limits.timeoutMs);
  const temporary = temporaryOf(folder);
  const state = join(host.runner.containment.isIsolated ? "/tmp" : temporary, stateName);
  const services = await Promise.all(
    Object.entries(wanted).map(async ([name, service]) => ({ ...service, name, port: await getPort() })),
  );
  const ports = Object.fromEntries(services.map(({ name, port }) => [portVariable(name), String(port)]));
  if (services.length > 0) await removeTree(join(temporary, stateName));

  const read = (name: string, file: string): Promise<string | null> =>
    reportFile(temporary, join(stateName, name, file)).read();
  const logOf = async (name: string): Promise<string> =>
    redactor.redact((await read(name, "log")) ?? "").slice(-logLength);

  function script(variables: string[]): string {
    // An agent's own variables, such as its key, are not the project's.
    const foreign = variables.filter(
      (name) => !(name in sandbox.env) && /^(?!SHONIN_|CI$|BROWSER$)\w+$/.test(name),
    );
    const parts = services.map(({ name, port, command, ready, page }) => {
      const at = (file: string): string => shellWord(join(state, name, file));
      const enter = `unset ${["_", ...foreign].join(" ")}; export PORT=${port} SHONIN_SERVICE_DIR=${at("data")}`;
      const check = ready
        ? ["/bin/sh", "-c", ready]
        : [host.cli[0] ?? "node", "-e", probe, ...(page ? [page] : [])];
      return {
        start: `mkdir -p ${at("data")} || exit 1
          (${enter}; /bin/sh -c ${shellWord(command)}; echo $? >${at("exit")}) </dev/null >${at("log")} 2>&1 &`,
        wait: `tries=0
          until (${enter}; exec ${check.map(shellWord).join(" ")}) </dev/null >${at("probe")} 2>&1; do
            if [ -s ${at("exit")} ]; then
              tries=$((tries + 1))
              [ "$(cat ${at("exit")})" = 0 ] && [ $tries -lt ${triesAfterExit} ] || exit 1
            fi
            [ "$(date +%s)" -le $deadline ] || exit 1
            sleep 0.1
          done
          : >${at("ready")}`,
      };
    });
    const deadline = `deadline=$(($(date +%s) + ${Math.ceil(patienceMs / 1000)}))`;
    return [deadline, ...parts.map(({ start }) => start), ...parts.map(({ wait }) => wait), 'exec "$@"'].join(
      "\n",
    );
  }

  return {
    wrap(command) {
      if (services.length === 0) return command;
      const argv = ["/bin/sh", "-c", script(Object.keys(command.env)), "sh", ...command.argv] as const;
      return { ...command, argv, env: { ...command.env, ...ports } };
    },
    async findTrouble(ended) {
      for (const { name, ready, title = `The service "${name}"` } of services) {
        const wasReady = (await read(name, "ready")) !== null;
        const exitCode = Number.parseInt((await read(name, "exit")) ?? "", 10);
        // The end of the run stops every service with one of these signals.
        const hasFailed = exitCode > 0 && exitCode !== 143 && exitCode !== 137;
        if (wasReady && (!hasFailed || ended.ending !== "exited")) continue;
        const advice = ready ? "Its ready command never exited 0." : "Its command must listen on $PORT.";
        const summary = wasReady
          ? `${title} failed meanwhile, with exit code ${exitCode}.`
          : ended.ending === "out_of_memory" || ended.ending === "not_started"
            ? diagnose(title, ended, limits)
            : hasFailed || (exitCode === 0 && ended.ending === "exited")
              ? `${title} ended with exit code ${exitCode} before it was ready. Its command must keep running.`
              : `${title} was not ready within ${formatDuration(patienceMs)}. ${advice}`;
        const probed =
          ready && !wasReady ? redactor.redact((await read(name, "probe")) ?? "").slice(-512) : "";
        return { summary, wasReady, log: (await logOf(name)) + probed };
      }
      return null;
    },
    logOf,
    async originOf(name) {
      const address = (await read(name, "probe"))?.startsWith("::1") ? "[::1]" : "127.0.0.1";
      return `http://${address}:${ports[portVariable(name)]}`;
    },
  };
}
