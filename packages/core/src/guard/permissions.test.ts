import { expect, test } from "vitest";
import { settingsPatchSchema } from "../project/schema.ts";
import { defaultSettings } from "../project/settings.ts";
import { shellFor } from "./ancestry.ts";
import { decideToolCall } from "./decide.ts";

const folder = "/state/tasks/1/agent";
const bash = (command) => ["Bash", { command }];
const read = (file_path) => ["Read", { file_path }];
const write = (file_path) => ["Write", { file_path }];
const fetching = ["WebFetch", { url: "https://docs.example.com/a" }];

function decide([tool, input], rules = {}, settings = {}) {
  return decideToolCall({
    ...{
      tool,
      input,
      cwd: folder,
      folder,
      home: "/home/ada",
      ancestry: [shellFor(input.command ?? "")],
      needsPermission: true,
    },
    rules: { allow: [], ask: [], ...rules },
    settings: { ...defaultSettings, ...settings },
  });
}

test.each([
  [["mcp__jira__delete", {}], [], "mcp__jira__delete"],
  [fetching, [], "WebFetch(domain:docs.example.com)"],
  [read("/etc/hosts"), [], "Read(//etc/hosts)"],
  [["Skill", { skill: "deploy" }], [], "Skill(deploy)"],
  [bash("docker ps"), [], "docker"],
  [bash("rm '/opt/a b'"), [], "rm '/opt/a b'"],
  [write(".claude/skills/a/SKILL.md"), [], "Edit(.claude/skills/**)"],
  [bash("mkdir -p web/.claude/skills/a"), [], "Edit(web/.claude/skills/**)"],
  [bash("echo {} > .claude/settings.json"), [], "Edit(.claude/settings.json)"],
  [bash("ls && A=1 timeout 5 git commit -m a"), ["Bash(git commit:*)"], "Bash(git commit:*)"],
  [bash("docker ps"), ["Bash(docker *)"], "Bash(docker *)"],
  [bash("ls"), ["Bash"], "Bash"],
  [bash("cat config/.env"), ["Read(.env)"], "Read(.env)"],
  [bash("echo a >> db/1.sql"), ["Edit(/db/**)"], "Edit(/db/**)"],
  [write("db/1.sql"), ["Edit(db/)"], "Edit(db/)"],
  [read("~/notes/a"), ["Read(~/notes/**)"], "Read(~/notes/a)"],
])("%j under the ask rules %j is denied until %s is granted", (call, ask, entry) => {
  const { allowed, grant } = decide(call, { ask });
  expect([allowed, grant.entry]).toEqual([false, entry]);
  const patch = settingsPatchSchema.parse({ [grant.setting]: [entry] });
  expect(decide(call, { ask }, patch)).toEqual({ allowed: true });
});

test.each([
  ["Bash(docker:*)", "docker", true],
  ["Bash(docker:*)", "docker ps | head", true],
  ["Bash(docker:*)", "dockerd", false],
  ["Bash(docker:*)", "docker ps; ssh host", false],
  ["Bash(docker * ls)", "docker image ls", true],
  ["Bash(docker ps)", "docker ps -a", false],
  ["Bash", "docker ps", false],
  ["Bash(rm:*)", "rm -r ~/a", false],
  ["Bash(git push:*)", "git push", false],
  ["Bash(kill:*)", "kill -9 -1", false],
  ["Bash(docker:*)", "docker system prune", false],
])("the allow rule %s and %j: %s", (rule, command, allowed) => {
  const deny = [{ command: "docker system", reason: "No." }];
  expect(decide(bash(command), { allow: [rule] }, { deny }).allowed).toBe(allowed);
});

test.each([
  ["mcp__jira", ["mcp__jira__get", {}], true],
  ["mcp__jira__*", ["mcp__jira__get", {}], true],
  ["mcp__jira", ["mcp__jira2__get", {}], false],
  ["WebFetch(domain:*.example.com)", fetching, true],
  ["WebFetch(domain:example.com)", fetching, false],
  ["Read(//etc/**)", ["Grep", { path: "/etc/ssl" }], true],
  ["Read(/etc/**)", read("/etc/hosts"), false],
  ["Edit(**)", write(".claude/settings.json"), false],
  ["Edit(.claude/**)", write(".claude/.git/config"), false],
])("allowTools %s and %j: %s", (rule, call, allowed) => {
  expect(decide(call, {}, { allowTools: [rule] }).allowed).toBe(allowed);
});

test("an ask rule outranks allow rules and any shell, and binds only what it names", () => {
  const rules = { allow: ["Bash(git:*)", "mcp__jira"], ask: ["Bash(git commit:*)", "mcp__jira__delete"] };
  const calls = [bash("git commit"), ["mcp__jira__delete", {}], bash("git log"), ["mcp__jira__get", {}]];
  const allowed = calls.map((call) => decide(call, rules, { shell: "any" }).allowed);
  expect(allowed).toEqual([false, false, true, true]);
});

test("the agent may read its folder, and the temporary files that its shell writes", () => {
  expect([read("a.ts"), read("/tmp/shot.png")].map((call) => decide(call).allowed)).toEqual([true, true]);
});
