import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { standInBin } from "./support/agents.ts";
import { shoninBin, startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { needs } from "./support/needs.ts";
import { repoIn } from "./support/scenario.ts";
import { openTerminal } from "./support/terminal.ts";

const name = "odd $(touch ran) `touch ran`: it's";
const title = "Fix $(touch ran) `touch ran` %F{red}: a\\b";
let install;
let shell;
let ids;

beforeAll(async () => {
  install = await startInstall({ agent: standInBin });
  const [bin, cwd] = [join(install.folder, "bin"), join(install.folder, "work")];
  mkdirSync(bin);
  mkdirSync(join(cwd, "saved-folder"), { recursive: true });
  writeFileSync(join(cwd, "saved log.jsonl"), "");
  symlinkSync(shoninBin, join(bin, "shonin"));
  shell = { cwd, env: { ...install.env, PATH: `${bin}:${install.env.PATH}`, LANG: "C.UTF-8" } };

  const { id: project } = await install.client.createProject({ repo: repoIn(install).path, name });
  ids = [];
  for (const prompt of [`${title}\x1b[2J\nMore`, "Another"]) {
    ids.push((await install.client.createTask({ project, prompt, settings: { baseline: false } })).id);
  }
});

afterAll(() => install.stop());

const ask = (words, env) => install.cli(["completion", "fish", "--", ...words], { env });

test("offers nothing, and starts nothing, when no daemon runs", async () => {
  const home = join(install.folder, "unused");
  expect(await ask(["show", ""], { SHONIN_HOME: home })).toMatchObject({ exitCode: 0, all: "" });
  expect(existsSync(home)).toBe(false);
});

test("gives up on a daemon that does not answer", async () => {
  process.kill(install.pid, "SIGSTOP");
  const result = await ask(["show", ""]).finally(() => process.kill(install.pid, "SIGCONT"));
  expect(result).toMatchObject({ exitCode: 0, all: "words" });
});

test("offers a token's id, and no task's, to revoke", async () => {
  expect((await ask(["token", "revoke", ""])).all).toMatch(/^words\n\w+\tadmin, admin, made [\d-]+$/);
});

describe.skipIf(!needs("fish"))("fish", () => {
  async function complete(line) {
    const code = "shonin completion fish | source; complete -C $argv[1]";
    return (await execa("fish", ["--no-config", "-c", code, line], { ...shell, extendEnv: false, all: true }))
      .all;
  }

  test.each([
    ["shonin rece", /^receipt\tPrint what the server saw.*$/],
    ["shonin token create ci --role=me", /^--role=member$/],
    ["shonin show --file=saved\\ ", /^--file=saved log.jsonl$/],
    ["shonin run --repo sav", /^saved-folder\/\s*$/],
    ["shonin run sav", /^$/],
  ])("completes %s", async (line, expected) => {
    expect(await complete(line)).toMatch(expected);
  });

  test("offers tasks and projects as inert text", async () => {
    await eventually(async () =>
      expect(await complete("shonin show ")).toContain(`${ids[0]}\t${title}\\x1b[2J`),
    );
    await eventually(async () => expect(await complete("shonin list -p ")).toContain(`${name}\t`));
    expect(existsSync(join(shell.cwd, "ran"))).toBe(false);
  });
});

describe.for([
  ["bash", "--norc"],
  ["zsh", "-f"],
])("%s", ([program, flag]) => {
  test.skipIf(!needs(program, "tmux"))("completes each kind of word in a terminal", async () => {
    const terminal = openTerminal([program, flag], shell);
    // The function shows the words that a completed line would run with. Completion goes past it.
    terminal.type(
      `eval "$(shonin completion ${program})"; shonin() { printf '<%s>' "$@"; echo; }; shonin ready`,
    );
    await terminal.shows("<ready>");
    let lines = 0;
    for (const [keys, words] of [
      ["tok\tcr\tci --ro\tme\t", "<token><create><ci><--role><member>"],
      ["list --state=done,ne\t", "<list><--state=done,needs_human>"],
      ["show --file saved\\ \t", "<show><--file><saved log.jsonl>"],
      ["run --repo sav\t", "<run><--repo><saved-folder"],
      [`approve --set a=b ${ids[0].slice(0, -1)}\t`, `<approve><--set><a=b><${ids[0]}>`],
      ["list -p odd\\ \t", `<list><-p><${name}>`],
    ]) {
      // On a loaded machine, completion may give up on the daemon, so a line is typed until it completes.
      await eventually(async () => {
        const end = `end${++lines}`;
        terminal.type(`shonin ${keys} ${end}`);
        await terminal.shows(`<${end}>`);
        expect(terminal.screen()).toContain(words);
      });
    }
    terminal.press("shonin show \t\t\t\t");
    await terminal.shows(program === "zsh" ? title : ids[1]);
    expect(existsSync(join(shell.cwd, "ran"))).toBe(false);
  });
});
