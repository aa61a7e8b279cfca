import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { ask, type Probed } from "../probe.ts";
import { findProgram } from "../program.ts";

export type Systemd = {
  /** `systemd-run`, with the options that every scope gets. */
  run: string[];
  /** The cgroup folder of `shonin.slice`, in which each run's slice nests. */
  folder: string;
  hasOomPolicy: boolean;
};

const CAP = String(256 * 1024 * 1024);
const READ_CAP = `
  while read -r line; do case $line in 0::*) folder=/sys/fs/cgroup\${line#0::};; esac; done < /proc/self/cgroup
  read -r cap < "$folder/memory.max"; echo "$folder"; echo "$cap"`;

/** Without the memory controller systemd accepts a cap and ignores it, so it is read back from inside a scope. */
export async function probeSystemd(): Promise<Probed<Systemd>> {
  const program = await findProgram("systemd-run", process.env.PATH);
  if ("code" in program || !(await isUnderSystemd())) {
    const fix = "For a hard cap, run shonin on Linux with systemd, outside any container.";
    return { found: null, cause: "systemd does not run here.", fix };
  }
  // The default description is the command line, which would go to the journal.
  const run = [program.path, "--user", "--scope", "--quiet", "--collect", "--description=shonin"];
  const help = await ask([program.path, "--help"]);
  if (help.stdout.includes("--expand-environment")) run.push("--expand-environment=no");

  const scope = [...run, "--slice=shonin.slice", "-p", `MemoryMax=${CAP}`, "-p", "MemorySwapMax=0"];
  const command = ["--", "/bin/sh", "-c", READ_CAP];
  const first = await ask([...scope, "-p", "OOMPolicy=kill", ...command]);
  // Older versions know the property only for services.
  const hasOomPolicy = !first.complaint?.includes("OOMPolicy");
  const { stdout, complaint } = hasOomPolicy ? first : await ask([...scope, ...command]);
  if (complaint !== null) {
    const fix =
      "Start one with `loginctl enable-linger`, and see that XDG_RUNTIME_DIR is set, as it is after a login.";
    return { found: null, cause: `No systemd user manager made a scope (${complaint}).`, fix };
  }
  const [folder = "", cap] = stdout.split("\n");
  if (cap === CAP) return { found: { run, folder: dirname(folder), hasOomPolicy } };
  return {
    found: null,
    cause: "Your systemd user manager has no memory controller, so it ignores a cap.",
    fix: "Boot with cgroup v2 and without `cgroup_disable=memory`, and see that user@.service has `Delegate=memory`.",
  };
}

/** Inside a PID namespace, systemd-run would hand the manager a pid that means another process to it. */
async function isUnderSystemd(): Promise<boolean> {
  // With `hidepid`, the first process is out of sight.
  const first = await readFile("/proc/1/comm", "utf8").catch(() => "systemd");
  return first.trim() === "systemd" && existsSync("/run/systemd/system");
}
