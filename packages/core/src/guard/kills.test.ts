import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { assumed, shellFor } from "./ancestry.ts";
import { checkCommand } from "./command-check.ts";

const cases = readFileSync(new URL("testing/guard.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const agent = {
  ...assumed("agent", "claude"),
  pid: 700,
  group: 700,
  users: ["dev", "1000"],
  sockets: () => [{ port: 3000, isListening: false }],
};
const supervisor = {
  ...agent,
  ...assumed("supervisor", "node", "node supervisor.js"),
  pid: 600,
  group: 590,
  sockets: () => [{ port: 7466, isListening: true }],
};

function reasonFor(command, deny = []) {
  return (
    checkCommand({ command, cwd: "/repo", ancestry: [shellFor(command), agent, supervisor], deny }).denial
      ?.reason ?? null
  );
}

test.each(cases)("$expect: $why", ({ command, expect: verdict }) => {
  expect(reasonFor(command)).toEqual(verdict === "deny" ? expect.stringContaining("shonin reap") : null);
});

const lines = (text) => text.trim().split(/\n\s*/);

const denied = lines(String.raw`
  kill 700
  kill -9 -- -590
  kill -1
  kill $$
  kill -- -$$
  kill -n 9 0
  kill $((PPID + 0))
  kill $(ps -o ppid= -p $$)
  kill -- -$(ps -o pgid= $$ | tr -d ' ')
  pkill -P $PPID
  pkill -g 0
  pkill -v sleep
  pkill -u dev
  pkill -u root,dev -x claude
  pkill -9f vite
  pkill -SIGKILL -f 'super[v]isor\.js$'
  pkill -i NODE
  pkill 'no{1,2}d[[:alpha:]]'
  pkill aud
  pkill "$NAME"
  killall -r '^cl'
  killall -I Node
  killall -INT /usr/bin/node
  killall -s KILL -q vite node
  killall -u dev
  killall5
  killall {chrome,node}
  pgrep node | parallel kill
  kill $(lsof -ti :7466)
  lsof -t -i tcp:7000-8000 | xargs kill
  lsof -ti:80,3000 | xargs -r kill -9
  lsof -nP -i | grep :7466 | awk '{print $2}' | xargs kill
  kill $(lsof -t -c nod)
  kill $(ss -ltnp 'sport = :7466' | grep -oP 'pid=\K\d+')
  netstat -tlnp | awk '/:7466/ {print $7}' | cut -d/ -f1 | xargs kill
  fuser -k 7466/tcp
  npx -y kill-port 7466
  ps -ef | grep -i '[N]ODE' | grep -v grep | tr -s ' ' | cut -d' ' -f2 | xargs kill
  ps -e | grep -e vite -e node | awk '{print $1}' | xargs -I{} sh -c 'kill {}'
  ps aux | grep '[v]ite\|[c]laude' | awk '{print $2}' | xargs kill
  ps aux | awk '/vite/ {print $2}' | xargs kill
  ps -eo pid,comm | awk '$2 == "node" {print "kill " $1}' | sh
  ps aux | awk '/[n]ode/ {system("kill -9 " $2)}'
  ps aux | grep vite | while read -r user pid rest; do kill "$pid"; done
  ps -u dev -o pid= | xargs kill
  pgrep node | xargs sh -c 'kill "$@"' _
  pgrep node | xargs -i kill {}
  pgrep node | { read p; kill $p; }
  pgrep node > /tmp/pids; xargs kill < /tmp/pids
  pgrep node > pids; kill $(cat pids)
  mapfile -t all < <(pgrep -f vite); for p in "${"$"}{all[@]}"; do kill $p; done
  for p in $(pgrep node); do all+=" $p"; done; kill $all
  p=$(pgrep node) || p=; kill ${"$"}{p%% *}
  export P=$(pidof node); xargs kill <<< "$P"
  set -- $(pgrep node); kill "$1"
  stop() { pkill -f "$1"; }; stop vite
  find_them() { pgrep node; }; kill $(find_them)
  trap 'kill $p' EXIT; p=$(pgrep node)
  NAME=node sh -c 'killall $NAME'
  env NAME=node sh -c 'killall $NAME'
  sh -c 'killall "$0"' node
  printf '%s\n' vite node | xargs -n1 pkill
  printf 'killall %s\n' node | bash
  source <(echo killall node)
  k=kill; ${"$"}{k}all node
  $(echo pkill) node
  su -c 'killall node' root
  shonin cap --memory 1G -- killall node
  watch -n 1 pkill node
  busybox killall node`);

const allowed = lines(String.raw`
  kill -s 0 $PPID
  pkill -0 node
  killall -s 0 node
  pkill -P $$
  sleep 9 & pkill -P $!
  pkill -F server.pid
  pkill -A -f vite
  pkill -x nod
  pkill -f '^node server\.js'
  pkill -f "[v]ite --port $PORT"
  pkill -f "$PWD/node_modules/.bin/vite"
  pkill -u postgres claude
  killall nod
  kill $(jobs -p)
  kill -- -48213
  kill $(lsof -ti :5173)
  kill $(lsof -ti :3000 -sTCP:LISTEN)
  lsof -i | grep :5173 | awk '{print $2}' | xargs kill
  fuser -k 5173/tcp
  fuser 7466/tcp
  ps aux | grep vite | grep -v grep | awk '{print $2}' | xargs kill
  ps aux | awk '/vite/ && !/awk/ {print $2}' | xargs kill
  ps -e | grep vite | awk '{print $1}' | xargs kill
  pgrep -f vite | grep -v "^$$$" | xargs kill
  kill $(ps --ppid $$ -o pid=)
  kill $(ps -C chrome -o pid=)
  ps aux | grep node | awk '{print $2}' | xargs -I{} sh -c 'cat /proc/{}/status'
  pgrep node | while read p; do kill -0 $p; done
  p=$(pgrep node); echo $p; p=$(cat a.pid); kill $p
  pgrep node; kill $(cat a.pid)
  sh -c 'echo $$ > a.pid; exec sleep 9' & kill $(cat a.pid)
  stop() { killall "$1"; }; stop chromedriver
  stop() { killall node; }; echo defined
  trap 'killall $name' EXIT; name=chromedriver
  for name in chrome firefox; do pkill -x $name; done
  echo chromedriver | xargs killall
  docker kill node; npm run kill-port 7466`);

test.each(denied)("denies %s", (command) => expect(reasonFor(command)).toContain("shonin reap"));
test.each(allowed)("allows %s", (command) => expect(reasonFor(command)).toBeNull());

test("a denial says who would have died, and why", () => {
  expect(reasonFor("npm test; killall node claude")).toBe(
    "`killall node claude` would kill the agent (claude, pid 700) and the supervisor (node, pid 600): the pattern matches its name. Run `shonin reap` to end what earlier commands left running, or kill one process by its own pid.",
  );
});

test.each([
  ["a nested repeat", "pkill -f '(a+)+$'", "too intricate"],
  ["a repeated choice", "kill $(pgrep -f '(a|aa)*b$')", "would kill"],
  ["a back-reference", String.raw`pkill '(a*)\1b'`, "too intricate"],
  [
    "a slow pattern on a long command",
    `pkill -f '${"a.*".repeat(300)}[q]z' # ${"a".repeat(200_000)}`,
    "too intricate",
  ],
  ["a kill that cannot be parsed", "if true; then k'ill' 42", "cannot be read"],
])("denies %s", (_, command, reason) => expect(reasonFor(command)).toContain(reason));

describe("deny rules", () => {
  const deny = [
    { command: "stryker run", reason: "they run in CI" },
    { command: "git reset --hard", reason: "no" },
  ];

  test.each([
    "stryker run",
    "cd a && npx -y stryker@8 run -c 2",
    "bash -c 'pnpm exec stryker run'",
    "node_modules/.bin/stryker run",
  ])("refuse %s", (command) =>
    expect(reasonFor(command, deny)).toMatch(/is denied in this project: they run in CI$/),
  );
  test("find an option anywhere", () =>
    expect(reasonFor("git reset HEAD~ --hard", deny)).toContain("denied"));
  test.each(["stryker init", "echo stryker run", "git commit -m 'stryker run'", "git reset --soft"])(
    "let %s be",
    (command) => expect(reasonFor(command, deny)).toBeNull(),
  );
});

describe("properties", () => {
  const seeded = { seed: 4, numRuns: 1500 };
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const fatal = fc.constantFrom(
    ...cases.filter((each) => each.expect === "deny").map((each) => each.command),
    ...denied,
  );
  const wrappers = [
    (text) => `true && {\n${text}\n}`,
    (text) => `(\n${text}\n) 2>&1 | tail`,
    (text) => `echo "$(\n${text}\n)"`,
    (text) => `if true; then\n${text}\nfi`,
    (text) => `for round in 1 2; do\n${text}\ndone`,
    (text, depth) => `go${depth}() {\n${text}\n}; go${depth}`,
    (text) => `eval ${quoted(text)}`,
    (text) => `sudo -E env A=1 timeout 5 nohup /bin/bash -c ${quoted(text)}`,
    (text) => `echo a | xargs sh -c ${quoted(text)}`,
    (text, depth) => `bash <<'LEVEL${depth}'\n${text}\nLEVEL${depth}`,
    (text) => `trap ${quoted(text)} EXIT`,
  ];
  const wrapped = fc
    .tuple(fatal, fc.array(fc.constantFrom(...wrappers), { maxLength: 4 }))
    .map(([command, layers]) => layers.reduce((text, wrap, depth) => wrap(text, depth), command));

  test("wrapping a denied command never allows it", () => {
    fc.assert(
      fc.property(wrapped, (command) => void expect(reasonFor(command)).toContain("shonin reap")),
      seeded,
    );
  });

  test("quoting it as data always does", () => {
    const asData = fc.constantFrom(
      (text) => `echo ${quoted(text)} > notes.txt`,
      (text) => `git commit -m ${quoted(text)}`,
      (text) => `grep -F ${quoted(text)} log | wc -l`,
      (text) => `cat > stop.sh <<'DATA'\n${text}\nDATA`,
      (text) => text.replace(/^/gm, "# "),
    );
    fc.assert(
      fc.property(wrapped, asData, (command, quote) => void expect(reasonFor(quote(command))).toBeNull()),
      seeded,
    );
  });

  test("no input throws", () => {
    const pieces = [...new Set([...denied, ...allowed].flatMap((command) => command.split(/( |\b)/)))];
    const noise = fc.array(
      fc.oneof(fc.constantFrom(...pieces, " ", " "), fc.string({ unit: "binary", maxLength: 2 })),
      { size: "medium" },
    );
    const spliced = fc
      .tuple(fatal, fc.nat(60), noise)
      .map(([text, at, more]) => text.slice(0, at) + more.join("") + text.slice(at));
    fc.assert(
      fc.property(spliced, (command) => void expect(reasonFor(command) ?? "").toBeTypeOf("string")),
      seeded,
    );
  });
});
