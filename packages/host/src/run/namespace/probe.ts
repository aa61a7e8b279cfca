import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { ask, type Probed } from "../probe.ts";
import { findProgram } from "../program.ts";
import type { User } from "../types.ts";
import { isolate } from "./bubblewrap.ts";

/** Gives the path of a bubblewrap that has just made a namespace. */
export async function probeNamespace(user?: User): Promise<Probed<string>> {
  if (process.platform !== "linux")
    return {
      found: null,
      cause: "Only Linux has PID namespaces.",
      fix: "Run shonin in a Linux virtual machine.",
    };
  const program = await findProgram("bwrap", process.env.PATH);
  if ("code" in program) {
    const fix = "Install bubblewrap, as with `sudo apt install bubblewrap`.";
    return { found: null, cause: "bwrap is not on PATH.", fix };
  }
  const { complaint } = await ask(
    [...(await isolate(program.path, { cwd: "/", user })), "/bin/sh", "-c", ":"],
    user,
  );
  if (complaint === null) return { found: program.path };
  return { found: null, cause: `bubblewrap failed (${complaint}).`, fix: await findFix(program.path) };
}

async function findFix(path: string): Promise<string> {
  if (existsSync("/.dockerenv") || existsSync("/run/.containerenv"))
    return "Docker's defaults forbid namespaces. Run shonin on the host, or start the container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`, and as root with `--cap-add SYS_ADMIN` too.";
  const restriction = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
  if ((await readFile(restriction, "utf8").catch(() => "")).trim() === "1")
    return `AppArmor restricts user namespaces here, as on Ubuntu 24.04. Put \`abi <abi/4.0>, profile bwrap ${path} flags=(unconfined) { userns, }\` in /etc/apparmor.d/bwrap, then run \`sudo systemctl reload apparmor\`.`;
  return "Allow user namespaces: the sysctl user.max_user_namespaces must be above 0, and kernel.unprivileged_userns_clone must be 1 where it exists.";
}
