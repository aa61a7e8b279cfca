import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { resolveSettings } from "@shonin/core/project/resolve";
import { createRedactor } from "@shonin/core/text/redact";
import { readCommitSettings } from "../../apps/daemon/src/commit-settings.ts";
import { removeLargeTree } from "../../apps/daemon/src/git/disk.ts";
import { openMirror } from "../../apps/daemon/src/git/mirror.ts";
import { openHost } from "../../apps/daemon/src/workspace/host.ts";
import { openSandbox } from "../../apps/daemon/src/workspace/sandbox.ts";
import { makeRepo } from "./repo.ts";

/** A machine for the checks to run on, with no daemon, store or agent. */
export async function startHost({ isolation = "on" } = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "shonin-host-")));
  const [home, user] = [join(folder, "state"), join(folder, "user")];
  for (const each of [home, user]) mkdirSync(each);
  const env = { PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`, HOME: user };
  const options = { home, disk: home, cli: [process.execPath], env: { ...env, SHONIN_ISOLATION: isolation } };
  const { host } = await openHost(options);

  /** A repository whose base holds `files`, with the settings that a task would get. */
  async function project(files, given = {}) {
    const repo = makeRepo(files, { parent: mkdtempSync(join(folder, "repo-")) });
    const mirror = openMirror(mkdtempSync(join(home, "mirror-")), repo.path);
    const base = await mirror.resolveBase();
    const { file, detected } = await readCommitSettings(mirror, base.commit);
    const { settings } = resolveSettings({ task: given, file, detected });
    const events = [];
    const emit = async (event) => void events.push(event);
    const { signal } = new AbortController();
    const parts = { host, mirror, base, settings, env, redactor: createRedactor([]), slot: 0, emit, signal };
    return {
      repo,
      sandbox: openSandbox({ ...parts, logins: [] }),
      base: base.commit,
      runsOf: (phase) =>
        events.filter((event) => event.type === "command_started" && event.phase === phase).length,
      /** Gives a commit of these changes on the base. */
      async change(changed) {
        repo.git("checkout", "--quiet", "-B", `change-${repo.git("branch").split("\n").length}`, base.commit);
        repo.write(changed);
        const commit = repo.commit("Change");
        await mirror.fetch();
        return commit;
      },
    };
  }
  return { host, folder, project, stop: () => removeLargeTree(folder) };
}
