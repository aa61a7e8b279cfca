import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { createRunner } from "@shonin/host/run/runner";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { isolate } from "./isolation.ts";

const top = mkdtempSync(join(tmpdir(), "shonin-isolation-"));
const runner = await createRunner({ ledger: join(top, "ledger"), only: { systemd: false, namespace: true } });
afterAll(() => rmSync(top, { recursive: true, force: true }));

const secrets = [
  ".ssh/id_ed25519",
  ".aws/credentials",
  ".config/gh/hosts.yml",
  ".config/gcloud/credentials.db",
  ".git-credentials",
  ".netrc",
  ".bash_history",
  ".codex/auth.json",
  ".claude.json",
  ".claude/.credentials.json",
  ".claude-work/.credentials.json",
  "account/.credentials.json",
  ".config/shonin/env",
  ".local/state/shonin/login.json",
  "state/token",
];

function setUp({ access = {}, files = {}, env: more = {} } = {}) {
  const home = mkdtempSync(join(top, "user-"));
  const all = { ...Object.fromEntries([...secrets, ".npmrc"].map((path) => [path, `${path}\n`])), ...files };
  for (const [path, text] of Object.entries(all)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  const env = { HOME: home, PATH: `${home}/.cache/bin:/usr/bin:/bin`, ...more };
  const isolation = isolate(runner, {
    home: join(home, "state"),
    env,
    needed: [],
    logins: [join(home, "account")],
    settings: { access, agent: "claude", agentCommand: false },
  });
  async function sh(script, { as = "run", folder = "agent" } = {}) {
    const cwd = join(home, "state/task", folder);
    mkdirSync(cwd, { recursive: true });
    let output = "";
    const onOutput = (chunk) => {
      output += chunk;
    };
    const limits = { memoryBytes: 2 ** 29, timeoutMs: 20_000 };
    const result = await isolation[as]({ argv: ["/bin/sh", "-c", script], cwd, env, onOutput }, limits);
    expect(result.error).toBeUndefined();
    return output.trim();
  }
  const lines = async (...args) => (await sh(...args)).split("\n");
  return {
    home,
    sh,
    seen: (as) => lines(`cd; cat ${secrets.join(" ")} .npmrc 2>/dev/null`, { as }),
    written: (paths, as) =>
      lines(`cd; for p in ${paths.join(" ")}; do (echo >> $p) 2>/dev/null && echo $p; done`, { as }),
    explained: async (script) => isolation.explain("Failed.", await sh(script)),
  };
}

describe.skipIf(!runner.containment.isIsolated)("an isolated command", () => {
  test("sees no credentials but its package manager's, and an agent its own login too", async () => {
    const { seen } = setUp();
    expect(await seen("run")).toEqual([".npmrc"]);
    expect(await seen("runAgent")).toEqual([".claude.json", ".claude/.credentials.json", ".npmrc"]);
  });

  test.each([
    ["its variables", { env: { CLAUDE_CODE_USE_BEDROCK: "1" } }],
    ["its settings", { files: { ".claude/settings.json": '{ "env": { "CLAUDE_CODE_USE_BEDROCK": "1" } }' } }],
  ])("sees the cloud that %s choose for the model, only as the agent", async (_, given) => {
    const { seen } = setUp(given);
    expect((await seen("runAgent")).filter((path) => !path.startsWith(".claude"))).toEqual([
      ".aws/credentials",
      ".npmrc",
    ]);
    expect(await seen("run")).toEqual([".npmrc"]);
  });

  test("writes to caches and its agent's state, and to nothing that would give it more next time", async () => {
    const toolchain = ".rustup/toolchains";
    const files = {
      ".bashrc": "",
      ".cache/bin/git": "",
      ".claude/line.sh": "",
      [`${toolchain}/1.80/rustc`]: "",
    };
    const allowed = [".cache/new", ".claude/.credentials.json", `${toolchain}/new`];
    const refused = [
      ...Object.keys(files),
      "new",
      ".npmrc",
      ".claude.json",
      ".claude/settings.json",
      ".claude/skills/new",
    ];
    expect(await setUp({ files }).written([...allowed, ...refused], "runAgent")).toEqual(allowed);
  });

  test("does not see a credentials file that is replaced while it runs", async () => {
    const { home, sh } = setUp({ files: { "notes.txt": "notes" } });
    symlinkSync("notes.txt", join(home, "link"));
    const output = sh("touch started; until test -e go; do sleep 0.05; done; cat ~/.git-credentials ~/link");
    await expect.poll(() => existsSync(join(home, "state/task/agent/started"))).toBe(true);
    writeFileSync(join(home, "fresh"), "a password");
    renameSync(join(home, "fresh"), join(home, ".git-credentials"));
    writeFileSync(join(home, "state/task/agent/go"), "");
    expect(await output).toBe("notes");
  });

  test("can commit for a user who signs everything, and install a toolchain by renaming", async () => {
    const config = "[user]\nname = A\nemail = a@example.com\n[commit]\n  gpgsign = true\n";
    const { sh } = setUp({
      files: { ".gitconfig": config, ".rustup/tmp/new": "", ".rustup/toolchains/1.80/rustc": "" },
    });
    expect(await sh("git init -q -b main && git commit -q --allow-empty -m One; git log --format=%s")).toBe(
      "One",
    );
    expect(await sh("cd ~/.rustup && ln tmp/new toolchains/new && echo linked")).toBe("linked");
  });

  test("has a temporary folder for each of its folders, which lasts", async () => {
    const { sh, home } = setUp({ env: { TMPDIR: top } });
    const file = `/tmp/${basename(home)}`;
    await sh(`echo kept > ${file}; echo too > $TMPDIR/other`);
    expect(await sh(`cat ${file} $TMPDIR/other`)).toBe("kept\ntoo");
    expect(await sh(`cat ${file}`, { folder: "check" })).toContain("No such file");
    expect(existsSync(file)).toBe(false);
  });

  test("gets what `access` names, and no credentials beneath it", async () => {
    const { home, seen, sh } = setUp({ access: { read: ["~/.aws"], write: ["~", "~/new/data"] } });
    expect(await seen("run")).toEqual([".aws/credentials", ".npmrc"]);
    expect(await sh("echo one > ~/new/data/file; touch ~/.aws/new")).toContain("Read-only file system");
    expect(readFileSync(join(home, "new/data/file"), "utf8")).toBe("one\n");
  });

  test("reaches the SSH agent only along with ~/.ssh", async () => {
    const socket = join(top, "agent.sock");
    const server = createServer().listen(socket);
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const env = { SSH_AUTH_SOCK: socket };
    const look = `echo "[$SSH_AUTH_SOCK]"; test -S ${socket} && echo reached`;
    expect(await setUp({ env }).sh(look)).toBe("[]");
    expect(await setUp({ env, access: { read: ["~/.ssh"] } }).sh(look)).toBe(`[${socket}]\nreached`);
  });

  test.each(["~/state/token", "~/link", "~/.local/state/shonin"])("is never given %s", async (path) => {
    const { home, sh } = setUp({ access: { read: [path] } });
    symlinkSync(join(home, "state"), join(home, "link"));
    await expect(sh("true")).rejects.toThrow(`cannot open shonin's own files; got "${path}"`);
  });

  test.each([
    ["mkdir ~/.tool", 'keeps ~/.tool read-only. To allow it, set `access = { write = ["~/.tool"] }`.'],
    ["echo > ~/data/new", 'keeps ~/data/new read-only. To allow it, set `access = { write = ["~/data"] }`.'],
    ["cat ~/.aws/credentials", '`access = { read = ["~/.aws/credentials"] }`.'],
    ["echo 'git@example.com: Permission denied (publickey).'", '`access = { read = ["~/.ssh"] }`.'],
    ["cat ~/.aws/absent ~/absent /tmp/absent", /^Failed\.$/],
  ])("that fails in `%s` is told what isolation had to do with it", async (script, told) => {
    expect(await setUp({ files: { "data/old": "" } }).explained(script)).toMatch(told);
  });
});
