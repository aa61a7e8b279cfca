import { describe, expect, test } from "vitest";
import { defaultSettings } from "../project/settings.ts";
import { decideToolCall, NO_RULES } from "./decide.ts";

const folder = "/state/tasks/1/agent";

function decide(tool, input, settings = {}, where = folder) {
  const all = { ...defaultSettings, test: "npm test", setup: "uv sync", ...settings };
  return decideToolCall({
    tool,
    input,
    cwd: where,
    folder: where,
    settings: all,
    ancestry: [],
    rules: NO_RULES,
  });
}
const run = (command, settings?, where?) => decide("Bash", { command }, settings, where);

describe('shell = "project"', () => {
  test.each([
    "npm test 2>&1 | tail -50",
    `cd ${folder} && CI=1 timeout 120 npx vitest run src/a.test.ts; echo "exit: $?"`,
    'cd "$(git rev-parse --show-toplevel)" && git status --short > status.txt',
    "git add -A && git commit -m \"$(cat <<'EOF'\nDon't git push (yet)\nEOF\n)\"",
    "git stash push -u && git log --grep push; git stash pop",
    "git -C /usr/src/other log -3; git config --global user.name",
    "rm -f .git/index.lock",
    "grep -rn 'curl' --include='*.ts' . | sort | uniq -c | awk '{print $1}' 2>/dev/null",
    "cat /etc/os-release ~/.npmrc; ls -la .. ; sed -n '1,20p' /usr/include/stdio.h",
    "sed -i '/^debug/d' a.js && sed -i '' -e '/x/d' b.js && perl -pi.bak -e '/a/ and s/a/b/' c.js",
    "find . -name '*.orig' -delete; find src -type f -exec sed -i 's/a/b/' {} +",
    "git ls-files -z | xargs -0 -n 20 sed -i s/a/b/",
    "mkdir -p src/{a,b} && cp /usr/share/dict/words src/a/ && mv a b && chmod +x b && ln -s /usr/bin/env e",
    "cat > /tmp/try.mjs <<'EOF'\nconsole.log(`$(rm -rf /)`)\nEOF\nnode /tmp/try.mjs; rm /tmp/try.mjs",
    'tmp=$(mktemp -d); trap \'rm -rf "$tmp"\' EXIT; cp -r . "$tmp"; cd "$tmp" && touch a > $TMPDIR/log',
    'for f in src/*.js; do mv "$f" "$f.ts"; done; git diff --name-only | while read -r f; do rm "$f"; done',
    "python3 - <<'EOF'\nimport os\nEOF",
    "source .venv/bin/activate && PY=python3.12 && $PY -m pytest -x; $VIRTUAL_ENV/bin/python -V",
    "./scripts/check.sh && bash scripts/lint.sh && node_modules/.bin/anything; /tmp/built --help",
    "nohup npm start > server.log 2>&1 & pid=$!; sleep 2; ps -p $pid; kill $pid; wait",
    "command -v docker >/dev/null || which curl; [ -f a ] && [[ -d b ]]; env | sort; set -euo pipefail",
    "check() { npm test; }; check; export A=1",
    "tar xzf /opt/a.tgz -C vendor && tar -czf /tmp/a.tgz /usr/share/doc && gzip -dc /var/log/a.gz",
    "cp a.js /tmp/ && echo done >&2 | tee /dev/stderr",
    "shonin test && shonin reap",
  ])("allows %j", (command) => expect(run(command)).toEqual({ allowed: true }));

  test.each([
    ["curl -s localhost:3000", "curl"],
    ["npm test && timeout 5 bash -c 'docker ps'", "docker"],
    ["echo $(/usr/bin/ssh host)", "ssh"],
    ["sudo npm i", "sudo"],
    ["cargo build", "cargo"],
    ["bash /opt/setup.sh", "setup.sh"],
    ["shonin approve 1", "shonin approve"],
  ])("refuses %j, and names a setting that works", (command, name) => {
    expect(run(command)).toEqual({
      allowed: false,
      reason: expect.stringContaining(`\`${name}\``),
      fix: `Set allow = ["${name}"], or shell = "any".`,
      grant: { setting: "allow", entry: name },
    });
    expect(run(command, { allow: [name] }).allowed).toBe(true);
    expect(run(command, { shell: "any" }).allowed).toBe(true);
  });

  test.each([
    "rm -rf ../check",
    "rm -rf ~/.cache",
    'rm -rf "$HOME/$name"',
    "cd .. && touch a",
    "cd && touch a",
    `touch ${folder}-2/a`,
    'dir=/etc; for f in a b; do rm "$dir/$f"; done',
    "echo a >> ~/.bashrc",
    "{ echo a; } > /etc/a",
    "echo a | tee /etc/a",
    "cp a /usr/bin/",
    "cp -t /usr/bin a",
    "mv ~/a .",
    "sed -i s/a/b/ /etc/hosts",
    "find ~ -name a -delete",
    "find /etc -exec rm {} +",
    "tar -xf a.tar -C /opt",
    "env -C / rm a",
    "git -C ~/repo reset --hard",
    "git config --global user.name me",
    "rm -rf .git",
    "cat install.sh | sh",
    '"$EDITOR" a',
  ])('refuses %j, which needs shell = "any"', (command) => {
    expect(run(command)).toMatchObject({ allowed: false, fix: 'Set shell = "any".' });
    expect(run(command, { shell: "any" }).allowed).toBe(true);
  });

  test("takes no neighbour of a folder under /tmp for scratch space", () => {
    expect(run("rm -rf ../check", {}, "/tmp/state/agent").allowed).toBe(false);
    expect(run("cp a /tmp/; rm /tmp/a", {}, "/tmp/state/agent").allowed).toBe(true);
  });

  test("allows the project's own commands, and no more of their programs", () => {
    const settings = { test: "docker compose up -d db && just test", build: "rm -rf dist" };
    expect(run("docker compose up -d db; just test one", settings).allowed).toBe(true);
    expect(run("rm -rf dist ~/dist", settings).allowed).toBe(false);
    expect(run("docker system prune", settings).allowed).toBe(false);
  });

  test("matches allow prefixes on whole words of each command", () => {
    const settings = { allow: ["docker compose"] };
    expect(run("A=1 docker 'compose' up", settings).allowed).toBe(true);
    expect(run("docker composer", settings).allowed).toBe(false);
    expect(run("docker compose up; ssh host", settings).allowed).toBe(false);
  });

  test("refuses what it cannot parse", () => {
    expect(run("echo 'open").reason).toContain("cannot be read as Bash");
  });
});

test.each([
  "git push",
  "git -C . -c a=b --no-pager push -f origin main",
  "npm test && bash -c 'env /usr/bin/git push'",
  "git subtree push -P a origin b",
  "git -c alias.up=push up",
])("no setting allows %j", (command) => {
  for (const shell of ["project", "any"])
    expect(run(command, { shell, allow: ["git push", "git"] })).toMatchObject({ allowed: false, fix: null });
});

test("no setting allows a command past the limits", () => {
  const { reason } = run(`echo ${"a".repeat(300_000)}`, { shell: "any" });
  expect(reason).toContain("256 KiB");
  expect(reason.length).toBeLessThan(400);
});

describe.each([
  ["Edit", "file_path"],
  ["Write", "file_path"],
  ["NotebookEdit", "notebook_path"],
])("%s", (tool, field) => {
  const isAllowed = (path) => decide(tool, { [field]: path }, { shell: "any" }).allowed;

  test("is allowed inside the folder", () => {
    expect(
      [`${folder}/a.ts`, ".gitignore", ".github/ci.yml", "CLAUDE.md"].filter((path) => !isAllowed(path)),
    ).toEqual([]);
  });

  test("is refused outside it, and in .git and .claude", () => {
    const paths = [
      "../a",
      `${folder}2/a`,
      "/tmp/a",
      "~/a",
      ".git/config",
      ".GIT/config",
      "a/.claude/b",
      undefined,
    ];
    expect(paths.filter(isAllowed)).toEqual([]);
  });
});

test("leaves other tools to the agent's own rules", () => {
  expect(decide("Read", { file_path: "/etc/hosts" })).toEqual({ allowed: true });
});
