import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { temporaryFolder } from "@shonin/host/testing/folder";
import { build } from "esbuild";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { shoninBin } from "./support/daemon.ts";
import { available, findProgram } from "./support/needs.ts";
import { openTerminal } from "./support/terminal.ts";

const namespace = ["--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent"];
const hasTools =
  spawnSync("bwrap", [...namespace, "true"]).status === 0 && ["tmux", "lsof"].every(findProgram);

// `orphan NAME CODE` sets $NAME to the pid, once the code has called `rest`, which becomes a sleep.
const PRELUDE = `
  shonin() { node '${shoninBin}' "$@"; }
  rest() { echo $BASHPID > "$HOME/$1.pid"; exec -a "\${2:-$1}" sleep 50; }
  await() { until [ -s "$HOME/$1.pid" ]; do sleep 0.01; done; read "$1" < "$HOME/$1.pid"; }
  orphan() { (setsid bash -c "$2" </dev/null >/dev/null 2>&1 &); await "$1"; }
  record() { local name=$1; shift; "$@" > "$HOME/$name" 2>&1; echo "[exit $?]" >> "$HOME/$name"; }
  alive() { ps -eo args > "$HOME/$1"; }
  export -f shonin rest await
`;

function stage(script) {
  const home = temporaryFolder();
  const cwd = join(home, "app");
  for (const folder of ["app/deep", "app-two"]) mkdirSync(join(home, folder), { recursive: true });
  writeFileSync(join(home, "script.sh"), PRELUDE + script);
  // Without SHELL, tmux runs commands in the user's login shell, which may be `nologin`.
  const env = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: home,
    SHELL: "/bin/bash",
    NO_COLOR: "1",
  };
  const args = [...namespace, "bash", join(home, "script.sh")];
  const read = (name) => readFileSync(join(home, name), "utf8");
  return {
    home,
    read,
    pid: (name) => Number(read(`${name}.pid`)),
    json: (name) => JSON.parse(read(name).replace(/\[exit 0\]\n$/, "")),
    run: () => execa("bwrap", args, { cwd, env, extendEnv: false, stdin: "ignore", timeout: 50_000 }),
    open: () => openTerminal(["bwrap", ...args], { cwd, env }),
  };
}

describe.skipIf(!available("a PID namespace, tmux and lsof", hasTools))("reap, outside a task", () => {
  test("lists without a terminal, and ends only the pids that it is given", async () => {
    const { run, read, pid, json } = stage(`
      orphan server 'cd deep; (trap "" TERM; rest worker) & await worker; rest server'
      orphan odd 'rest odd "$(printf "odd\\033[2J\\nline")"'
      record list shonin reap
      record inside eval 'SHONIN_TASK=1 SHONIN_RUN=none shonin reap $server'
      alive before
      record ended shonin reap --json $server
      alive after
    `);
    await run();
    expect(read("list")).toMatch(/^2 orphans under .*\/app:\n/);
    expect(read("list")).toMatch(
      new RegExp(`${pid("server")} +\\d+ m?s +[\\d.]+ [KM]B +server 50\n +└ ${pid("worker")} .* worker 50\n`),
    );
    expect(read("list")).toContain("odd\\x1b[2J line 50\n");
    expect(read("list")).toContain(`\n  shonin reap ${pid("server")} ${pid("odd")}\n[exit 0]`);
    expect(read("inside")).toMatch(/takes no pid.*\[exit 2\]/s);
    expect(read("before")).toMatch(/^server 50\nworker 50$/m);
    expect(json("ended")).toEqual({
      ended: ["server", "worker"].map((name) => ({ pid: pid(name), command: `${name} 50` })),
      survivors: [],
    });
    expect(read("after").match(/^(server|worker|odd)/gm)).toEqual(["odd"]);
  });

  test("spares what is at work and says why, by /proc and by ps and lsof alike", async () => {
    const { run, read, pid, json, home } = stage(`
      orphan stray 'rest stray'
      orphan away 'cd ../app-two; rest away'
      orphan daemon 'rest daemon "node /opt/shonin.js serve"'
      orphan step 'export SHONIN_RUN=other; rest step'
      orphan host 'rest agent claude & await agent; rest host'
      orphan pty 'echo $$ > ~/pty.pid; exec script -qc "rest inner" /dev/null < <(sleep 50)'
      await inner
      rest child & await child
      mux=$(tmux -f /dev/null -S ~/socket new-session -dP -F '#{pid}' 'sleep 50')
      (rest main & await main; bash -c 'rest adopted' & await adopted; rest init tini) & await init; await main
      record proc shonin reap --json
      record ps node ~/by-ps.mjs
      record refused shonin reap $stray $$ $away $daemon $step $host $pty $child $mux $main 99999 x
      orphan caller 'shonin reap --all --json > ~/all; rest caller'
      alive after
    `);
    const source = `
      import { psCensus } from "./census-ps.ts";
      import { findOrphans } from "./orphans.ts";
      console.log(JSON.stringify(await findOrphans(".", psCensus)));`;
    await build({
      stdin: { contents: source, resolveDir: resolve("packages/host/src/leftovers") },
      outfile: join(home, "by-ps.mjs"),
      bundle: true,
      platform: "node",
      format: "esm",
    });
    await run();
    const expected = [pid("stray"), pid("adopted")];
    const pids = (rows) => rows.map((row) => row.pid);
    expect(pids(json("proc").orphans)).toEqual(expected);
    expect(pids(json("ps").orphans)).toEqual(expected);
    expect(read("refused").split("\n")).toEqual(
      [
        "is an ancestor",
        "app-two, outside",
        "is shonin's daemon",
        "is part of a step",
        `hosts ${pid("agent")}, a coding agent`,
        `hosts the terminal of ${pid("inner")}`,
        "still has its parent",
        "is a host of terminals",
        "main process",
        "99999 is not running",
        'got "x"',
        "Nothing was ended",
        "[exit 2]",
        "",
      ].map((words) => expect.stringContaining(words)),
    );
    expect(pids(json("all").ended)).toEqual(expected);
    expect(read("after")).not.toMatch(/^(stray|adopted) 50/m);
    expect(
      read("after").match(/^(away|node .*|step|host|claude|inner|child|main|caller) 50$/gm),
    ).toHaveLength(9);
  });

  test("asks in a terminal, and asks again after a pid that is not listed", async () => {
    const { open, read, pid } = stage(`
      orphan one 'rest one'; orphan two 'rest two'
      shonin reap
      alive after
    `);
    const terminal = open();
    await terminal.shows(/two 50.*End which\?/s);
    terminal.type("1");
    await terminal.shows(/1 is an ancestor.*End which\?/s);
    terminal.type(`${pid("two")}`);
    await terminal.shows(/Ended 1 leftover:\n +\d+ +two 50\n\[exit 0\]/);
    expect(read("after").match(/^(one|two) 50/gm)).toEqual(["one 50"]);
  });
});
