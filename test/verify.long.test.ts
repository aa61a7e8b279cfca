import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { shoninBin } from "./support/daemon.ts";
import { page, root } from "./support/manual.ts";
import { needs } from "./support/needs.ts";
import { gitIn, makeRepo } from "./support/repo.ts";
import { openTerminal } from "./support/terminal.ts";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "shonin-verify-")));
const home = join(folder, "state");
const env = {
  PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
  HOME: join(folder, "user"),
  SHONIN_HOME: home,
};
mkdirSync(env.HOME);
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const suite = (...cases) =>
  `const { test } = require("node:test");\nconst { equal } = require("node:assert");\nconst lib = require("./lib.js");\n${cases.join("\n")}\n`;
const adds = 'test("adds", () => equal(lib.sum(2, 3), 5));';
const sum = "exports.sum = (a, b) => a + b;\n";
const start = {
  "lib.js": sum,
  "lib.test.js": suite(adds, 'test("keeps zero", () => equal(lib.sum(0, 0), 0));'),
  "shonin.toml": 'test = "node --test"\nchecks = { lint = "! grep -h TODO lib.js" }\n',
  ".gitignore": ".env\nnode_modules\n",
};
const bigger = {
  "lib.js": `${sum}exports.isBig = (n) => n > limit;\nconst limit = 1000;\n`,
  "big.test.js": suite('test("is big", () => equal(lib.isBig(5000), true));'),
};

function branch(changes, base = {}) {
  const repo = makeRepo({ ...start, ...base }, { parent: mkdtempSync(join(folder, "repo-")) });
  repo.git("checkout", "--quiet", "-b", "work");
  repo.write(changes);
  return { ...repo, head: repo.commit("Change") };
}
const run = (file, args, cwd, more = {}) =>
  execa(file, args, { cwd, env: { ...env, ...more }, extendEnv: false, reject: false });
const verify = (cwd, args = [], more = {}) =>
  run(process.execPath, [shoninBin, "verify", ...args], cwd, more);
async function judge(cwd, ...args) {
  const { stdout, stderr, exitCode } = await verify(cwd, ["--json", ...args]);
  expect(stdout, stderr).not.toBe("");
  return { ...JSON.parse(stdout), exitCode, stderr };
}
const stamps = (path) =>
  readdirSync(path, { recursive: true }).map((name) => [name, statSync(join(path, name)).mtimeMs]);

test("a branch gets all the evidence under the base's settings, and nothing else is touched", async () => {
  const repo = branch({ ...bigger, "shonin.toml": 'test = "true"\n', "docs/a.md": "" });
  repo.write({ "lib.js": "broken(" });
  const ofDaemon = join(home, "checks/busy");
  const expired = join(home, "verify/0123456789abcdef");
  for (const each of [ofDaemon, expired]) mkdirSync(each, { recursive: true });
  writeFileSync(join(expired, "made"), "");
  utimesSync(join(expired, "made"), 1000, 1000);
  const before = stamps(repo.path);
  expect(await judge(join(repo.path, "docs"))).toMatchObject({
    exitCode: 0,
    verification: { kind: "server", command: "node --test", commit: repo.head },
    findings: [],
    testRuns: [{ counts: { passed: 3 } }],
    checks: [{ name: "lint", status: "passed" }],
    baseline: { status: "passing" },
    audit: { editedSettings: ["test", "checks"] },
    proof: { status: "fails_without" },
    mutation: { status: "finished", mutants: [{ path: "lib.js", line: 2, outcome: "survived" }] },
    notices: [expect.stringContaining("uncommitted changes")],
  });
  expect(stamps(repo.path)).toEqual(before);
  expect([existsSync(ofDaemon), existsSync(expired), readdirSync(home).sort()]).toEqual([
    true,
    false,
    ["checks", "verify"],
  ]);
});

test("a skipped test is a finding, and no verdict", async () => {
  const repo = branch({ "lib.test.js": start["lib.test.js"].replace('test("keeps', 'test.skip("keeps') });
  expect(await judge(repo.path)).toMatchObject({
    exitCode: 3,
    verification: null,
    findings: [{ kind: "tests_vanished" }],
  });
});

test("failing tests exit 1 with no secret in the receipt, and known failures are a weaker claim", async () => {
  const leaks =
    'test("leaks", () => equal(require("fs").readFileSync(".env", "utf8") + process.env.API_KEY + process.env.CI_TOKEN, ""));';
  const repo = branch({ "a.md": "" }, { "leak.test.js": suite(leaks) });
  repo.write({ ".env": "DB_PASSWORD=c0pied-s3cret-value\n" });
  const secrets = { API_KEY: "giv3n-s3cret-value", CI_TOKEN: "0wn-s3cret-value" };
  const { exitCode, stdout, stderr } = await verify(
    repo.path,
    ["--set=copy=.env", "--set=env.API_KEY", "--verbose"],
    secrets,
  );
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(
    /^## shonin receipt: ✗ tests failed.*already fail on the base.*known-failures.*DB_PASSWORD=/s,
  );
  expect(stdout + stderr).not.toContain("s3cret");
  expect(stdout).not.toMatch(/agent|plan|cost/i);
  expect(stdout).toMatch(/[ (']leak\.test\.js:4/);
  expect(await judge(repo.path, "--known-failures")).toMatchObject({
    exitCode: 3,
    verification: { kind: "no_new_failures", knownFailures: ["leaks"] },
  });
});

test("with no test command, nothing reads as a pass", async () => {
  const { exitCode, stdout, stderr } = await verify(branch({ "a.md": "" }, { "shonin.toml": "" }).path);
  expect([exitCode, stdout.split("\n")[0]]).toEqual([3, "## shonin receipt: ~ not tested"]);
  expect(stdout + stderr).not.toMatch(/passed|agent|self-checked|✓/i);
});

test("a detached worktree and its repository take turns, and share one setup", async () => {
  const repo = branch({ "a.md": "" });
  const linked = join(folder, "linked");
  repo.git("worktree", "add", "--quiet", "--detach", linked, "main");
  const flags = [
    "--setup=mkdir node_modules && touch node_modules/a",
    "--test=test -f node_modules/a",
    "--set=checks=false",
  ];
  const [own, same] = await Promise.all([judge(repo.path, ...flags), judge(linked, ...flags)]);
  expect(own).toMatchObject({ exitCode: 0, commit: repo.head, checks: [] });
  expect(same).toMatchObject({
    exitCode: 0,
    proof: null,
    notices: [expect.stringContaining("no change to audit")],
  });
  expect((own.stderr + same.stderr).match(/(base|head) +mkdir/g)).toHaveLength(1);
});

test("a base that cannot be found names the fix", async () => {
  const repo = branch({ "a.md": "" });
  gitIn(folder, "clone", "--quiet", "--depth=1", "--no-single-branch", `file://${repo.path}`, "shallow");
  expect(
    await Promise.all([
      verify(join(folder, "shallow"), ["--base=main"]),
      verify(repo.path, ["--base=--all"]),
    ]),
  ).toMatchObject([
    { exitCode: 1, stdout: "", stderr: expect.stringMatching(/origin\/main share no commit.*--unshallow/) },
    { exitCode: 1, stdout: "", stderr: expect.stringContaining('no branch, tag or commit "--all"') },
  ]);
});

test.skipIf(!needs("tmux", "pgrep"))(
  "a terminal has the verdict before the mutants, and Ctrl-C leaves nothing running",
  async () => {
    const marker = `900.${process.pid}`;
    const isRunning = async () => (await run("pgrep", ["-f", `^sleep ${marker}$`], folder)).exitCode === 0;
    const repo = branch(
      { "lib.js": bigger["lib.js"] },
      { "shonin.toml": `test = "! grep -q 'n >=' lib.js || sleep ${marker}"\n` },
    );
    const terminal = openTerminal([process.execPath, shoninBin, "verify"], { cwd: repo.path, env });
    await terminal.shows("✓ Verified: ");
    await expect.poll(isRunning).toBe(true);
    terminal.interrupt();
    await terminal.shows("[exit 130]");
    expect(await isRunning()).toBe(false);
  },
);

/** Runs the action's steps as a runner would, and gives the lines that a runner would take for commands. */
async function act(repo, given) {
  const action = parse(readFileSync(join(root, "action.yml"), "utf8"));
  const temp = mkdtempSync(join(folder, "runner-"));
  const files = { GITHUB_STEP_SUMMARY: join(temp, "summary"), GITHUB_OUTPUT: join(temp, "output") };
  let result;
  for (const step of action.runs.steps) {
    expect(step.run).not.toContain("${{");
    const inputs = Object.entries(step.env ?? {}).map(([name, expression]) => {
      const [, input] = /inputs\.([\w-]+)/.exec(expression);
      return [name, given[input] ?? action.inputs[input].default ?? ""];
    });
    const more = { ...files, ...Object.fromEntries(inputs), RUNNER_TEMP: temp, GITHUB_ACTION_PATH: root };
    result = await run("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run], repo.path, more);
  }
  const obeyed = result.stdout.replace(/^::stop-commands::([\w-]{36})\n.*\n::\1::$/ms, "");
  const [summary, output] = Object.values(files).map((path) => readFileSync(path, "utf8"));
  return { ...result, commands: obeyed.split("\n").filter(Boolean), summary, output };
}

test("the action fails on a check, whose output issues no workflow command", async () => {
  const repo = branch({ "lib.js": `${sum}/*\n::set-output name=a::TODO 100%\n*/\n` });
  const acted = await act(repo, {
    base: "main",
    test: 'true "$(echo a)"',
    set: "mutation=false\n\n  checks.types=exit 0\n",
  });
  expect(acted).toMatchObject({ exitCode: 1, stderr: "", output: expect.stringContaining("exit-code=1\n") });
  expect(acted.commands).toEqual([
    expect.stringMatching(
      /^::error title=shonin%3A The lint check failed::.*%0A::set-output name=a::TODO 100%25$/,
    ),
  ]);
  expect(acted.summary).toMatch(/✗ lint failed.*Checks: types passed.*true "\$\(echo a\)"/s);
});

test("the action marks findings, suppressions and survivors on their lines", async () => {
  const repo = branch({
    "lib.test.js": suite(adds),
    "a,b.js": "// eslint-disable-next-line\nexports.yes = () => true;\n",
  });
  const acted = await act(repo, { "fail-on": "failures" });
  expect(acted).toMatchObject({ exitCode: 0, output: expect.stringContaining("exit-code=3\n") });
  expect(acted.commands.map((line) => line.split(",title")[0])).toEqual([
    "::error file=lib.test.js,line=5",
    "::warning file=a%2Cb.js,line=1",
    "::notice file=a%2Cb.js,line=2",
  ]);
});

test.skipIf(!needs("actionlint"))(
  "actionlint takes the manual's workflow, with the action's own inputs",
  async () => {
    const { code } = page("docs/verify.md").blocks.find(({ language }) => language === "yaml");
    const local = code.replace("OWNER/shonin@COMMIT", "./");
    const lint = (workflow) => {
      const files = {
        "action.yml": readFileSync(join(root, "action.yml")),
        ".github/workflows/a.yml": workflow,
      };
      const { path } = makeRepo(files, { parent: mkdtempSync(join(folder, "repo-")), commit: false });
      return execa("actionlint", ["-oneline"], { cwd: path, reject: false });
    };
    expect(await lint(local)).toMatchObject({ exitCode: 0, stdout: "" });
    expect((await lint(local.replace("fail-on", "fails-on"))).stdout).toContain('"fails-on" is not defined');
  },
);
