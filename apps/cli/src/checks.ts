import { access, constants, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { isNewerThanProbed, lastProbedVersions } from "@shonin/core/agent/probed";
import { resolveSettings } from "@shonin/core/project/resolve";
import { parseSettingsFile } from "@shonin/core/project/settings-file";
import { type Containment, describeContainment, describeShortfalls } from "@shonin/core/run/containment";
import { warnOfWorkers } from "@shonin/core/run/workers";
import { hidesExitCode, inspectTestCommand } from "@shonin/core/verification/test-command";
import { hasCode } from "@shonin/host/files/error-code";
import { shoninHome, standInHome } from "@shonin/host/home";
import { connect, type Daemon } from "./daemon/connect.ts";
import { describeDiskUse } from "./disk-use.ts";
import { messageOf } from "./exit.ts";
import { detectInCheckout } from "./repository/detect.ts";
import { git, tryGit } from "./repository/git.ts";
import { checkoutNotices } from "./repository/notices.ts";
import { findProject } from "./repository/project.ts";
import { repositoryRoot } from "./repository/root.ts";
import { render } from "./terminal/style.ts";
import { agentName, commandRows } from "./views/settings.ts";

/** Unless the status is `ok`, the message holds the fix. */
export type Check = { name: string; status: "ok" | "warning" | "problem"; message: string };

export const ok = (name: string, message: string): Check => ({ name, status: "ok", message });
export const warning = (name: string, message: string): Check => ({ name, status: "warning", message });
export const problem = (name: string, message: string): Check => ({ name, status: "problem", message });

/** What `shonin doctor` looks at. One check that fails does not keep the others from running. */
export async function runChecks(repo: string | undefined): Promise<Check[]> {
  const attempt = (name: string, checks: Promise<Check[]>): Promise<Check[]> =>
    checks.catch((error: unknown) => [problem(name, messageOf(error))]);
  const connecting = connect();
  const daemon = await connecting.catch(() => null);
  const groups = await Promise.all([
    checkNode(),
    attempt(
      "git",
      git(".", ["--version"]).then((text) => [ok("git", text.replace("git version ", ""))]),
    ),
    attempt("Home", checkHome(shoninHome(process.env))),
    attempt("Disk", checkDisk(shoninHome(process.env))),
    attempt("Daemon", connecting.then(checkDaemon)),
    attempt("Settings", checkRepository(repo, daemon)),
  ]);
  return groups.flat();
}

function checkNode(): Check {
  const { node } = process.versions;
  const [major = 0, minor = 0] = node.split(".").map(Number);
  const isRecent = major > 20 || (major === 20 && minor >= 20);
  return isRecent ? ok("Node", node) : problem("Node", `${node} is too old. Install 20.20 or later.`);
}

async function checkDisk(home: string): Promise<Check[]> {
  const lines = await describeDiskUse(home, standInHome(home, process.env));
  return lines.map((line) => ok("Disk", line));
}

async function checkHome(home: string): Promise<Check[]> {
  try {
    await access(home, constants.W_OK);
  } catch (error) {
    if (hasCode(error, "ENOENT")) return [ok("Home", `${home}, not made yet`)];
    return [problem("Home", `Cannot write to ${home}. Mend its permissions, or set SHONIN_HOME.`)];
  }
  const found = await stat(home);
  if (!found.isDirectory()) return [problem("Home", `${home} is not a folder. Set SHONIN_HOME to one.`)];
  const isPrivate = (found.mode & 0o077) === 0;
  return [isPrivate ? ok("Home", home) : warning("Home", `Other users can read it. Run: chmod 700 ${home}`)];
}

async function checkDaemon({ client, url, isLocal }: Daemon): Promise<Check[]> {
  const { version, database, containment, agent } = await client.status();
  const caller = isLocal ? null : await client.whoAmI();
  return [
    ...(caller ? [ok("Login", `${caller.name} (${caller.role})`)] : []),
    ok(
      "Daemon",
      `${version} at ${url}, ${database} database${containment ? "" : ", with no worker of its own"}`,
    ),
    ...(containment ? checkContainment(containment) : await checkWorkers(client)),
    agent.problem === null
      ? ok("Agent", `${agentName(agent)}, billed to ${agent.login ?? "a login that it does not name"}`)
      : problem("Agent", agent.problem),
    ...(agent.version !== null && isNewerThanProbed(agent.name, agent.version)
      ? [
          warning(
            "Agent",
            `${agentName(agent)} is newer than ${lastProbedVersions.claude}, the last that shonin was probed against. It should work; if it acts oddly, try that version.`,
          ),
        ]
      : []),
  ];
}

async function checkWorkers(client: Daemon["client"]): Promise<Check[]> {
  const lack = warnOfWorkers((await client.listWorkers()).items);
  return lack ? [warning("Workers", `${lack} Start one with \`shonin worker\`.`)] : [];
}

function checkContainment(containment: Containment): Check[] {
  return [
    ok("Steps", describeContainment(containment)),
    ...describeShortfalls(containment).map((text) => warning("Steps", text)),
  ];
}

async function checkRepository(repo: string | undefined, daemon: Daemon | null): Promise<Check[]> {
  const root = await (repo === undefined ? repositoryRoot().catch(() => null) : repositoryRoot(repo));
  if (root === null)
    return [warning("Settings", "Not in a git repository. Run this in one to check its settings.")];
  if ((await tryGit(root, ["rev-parse", "--verify", "HEAD"])) === null) {
    return [problem("Settings", `${root} has no commit for a task to start from. Make one.`)];
  }
  const file = parseSettingsFile(await readFile(join(root, "shonin.toml"), "utf8").catch(() => ""));
  if ("error" in file) return [problem("Settings", file.error)];

  const project = daemon && (await findProject(daemon, root).catch(() => null));
  const detected = await detectInCheckout(root);
  const resolved = resolveSettings({ detected, file: file.settings, project: project?.settings });
  const checks = commandRows(resolved).map(([name = "", value = ""]) =>
    ok(render(name, false), render(value, false)),
  );
  if (resolved.settings.test === false && !resolved.sources.test) {
    checks[0] = warning(
      "Test",
      "None found, so tasks are only self-checked. Run `shonin init`, and set `test`.",
    );
  }
  if (resolved.settings.test) checks.push(...(await checkExitCode(root, resolved.settings.test)));
  if (daemon && !daemon.isLocal && !project) {
    const fix = "An admin adds it with `shonin project add GIT_URL`.";
    checks.push(warning("Project", `None on ${daemon.url} matches this repository's remotes. ${fix}`));
  }
  return [...checks, ...(await checkoutNotices(root)).map((notice) => warning("Checkout", notice))];
}

async function checkExitCode(root: string, test: string): Promise<Check[]> {
  const read = (path: string): Promise<string | null> => readFile(join(root, path), "utf8").catch(() => null);
  const piece = hidesExitCode(await inspectTestCommand(test, read));
  if (piece === null) return [];
  const cause = `\`${piece}\` hides the tests' exit code, so a failure is seen only if their output can be read.`;
  return [warning("Test", `${cause} Change the command so that it fails when they do.`)];
}
