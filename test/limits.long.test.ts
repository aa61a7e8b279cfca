import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { standInBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { repoIn, submit } from "./support/scenario.ts";

const [KiB, MiB] = [2 ** 10, 2 ** 20];

let install;
beforeAll(async () => {
  // A daemon that held what it should refuse or cut would run out of this heap.
  install = await startInstall({ agent: standInBin, env: { NODE_OPTIONS: "--max-old-space-size=300" } });
});
afterAll(() => install.stop());

/** A task whose agent runs `script`, and says each line that it prints. */
const taskWith = (script, settings = {}) =>
  submit(install, [], {
    files: { ".stand-in.sh": `touch changed\n${script}\n` },
    settings: { test: "true", baseline: false, ...settings },
  });
const letters = (bytes) => `head -c ${bytes} /dev/zero | tr '\\0' x`;

const call = (path, { token = install.token, ...request } = {}) =>
  fetch(`${install.url}/v1${path}`, {
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    ...request,
  });

describe("a request", () => {
  test("may be 1 MiB, and one without end is refused", async () => {
    const body = JSON.stringify({ repo: repoIn(install).path }).padEnd(MiB);
    expect((await call("/projects", { method: "POST", body })).status).toBe(201);

    const spaces = Buffer.alloc(64 * KiB, " ");
    let sent = 0;
    const open = new ReadableStream({ pull: (stream) => void (sent++ < 64 && stream.enqueue(spaces)) });
    const refusal = await call("/projects", { method: "POST", body: open, duplex: "half" });
    expect(await refusal.json()).toMatchObject({ status: 413, detail: expect.stringContaining("1 MiB") });
  });

  test.each([
    ["is too large", () => install.token, 413],
    ["has a wrong token", () => "wrong", 401],
  ])(
    "that %s gets its refusal, though the client reads only after it has sent all",
    async (_, token, status) => {
      const { host, port } = new URL(install.url);
      // More than the sockets' buffers hold, so the daemon answers long before the last byte.
      const body = Buffer.alloc(32 * MiB, " ");
      const head = [
        "POST /v1/projects HTTP/1.1",
        `Host: ${host}`,
        `Authorization: Bearer ${token()}`,
        "Content-Type: application/json",
        `Content-Length: ${body.length}`,
        "Connection: close",
      ];
      const socket = connect(Number(port), "127.0.0.1");
      socket.write(`${head.join("\r\n")}\r\n\r\n`);
      socket.write(body);
      await once(socket, "drain");
      const [, answer] = (await text(socket)).split("\r\n\r\n");
      expect(JSON.parse(answer)).toMatchObject({ status });
    },
  );

  test("may hold a prompt, a note or a reply of 256 KiB, which the agent gets whole", async () => {
    const full = "é".repeat(128 * KiB);
    const task = await submit(install, [], {
      files: { ".stand-in.sh": "grep -o é | wc -l; exit 1\n" },
      prompt: full,
    });
    await task.settled();
    const refusal = { status: 400, message: expect.stringContaining("256 KiB") };
    await expect(install.client.revise(task.id, `${full}x`)).rejects.toMatchObject(refusal);
    await install.client.revise(task.id, full);
    expect(await task.run()).toMatchObject({ prompt: full, parked: { reason: "blocked" } });
    await expect(task.reply({ text: full.repeat(3) })).rejects.toMatchObject(refusal);
    await task.reply({ text: full });
    expect(Number((await task.events("agent_text")).at(-2).text)).toBeGreaterThanOrEqual(full.length);
  });

  test("from the CLI may pipe in 256 KiB, and a pipe without end is refused", async () => {
    const run = (stdin) => install.cli(["run", "-"], { cwd: repoIn(install).path, ...stdin });
    expect((await run({ input: "x".repeat(256 * KiB) })).exitCode).toBe(4);
    const env = { NODE_OPTIONS: "--max-old-space-size=100" };
    const { stderr } = await run({ input: undefined, inputFile: "/dev/zero", env, timeout: 30_000 });
    expect(stderr).toContain("over the limit of 256 KiB");
  });

  test("is admitted 200 times in a second", async () => {
    const { token } = await install.client.createToken({ name: "busy", role: "viewer" });
    const burst = (length) => Promise.all(Array.from({ length }, () => call("/status", { token })));
    expect(new Set((await burst(200)).map(({ status }) => status))).toEqual(new Set([200]));
  });
});

describe("an agent's output", () => {
  test("is read in a line just under 32 MiB, and cut in a longer one", async () => {
    const task = await taskWith(`${letters(32 * MiB - 100)}; echo end; ${letters(80 * MiB)}; echo`);
    expect((await task.run()).state).toBe("done");
    expect((await task.events("agent_text")).at(-2).text).toMatch(/^x+\n\[… \d+ bytes cut …\]\nx+end$/);
    expect((await task.events("agent_raw"))[0].text).toContain("a line of 80 MB, over the limit of 32 MB");
  });

  test("is stored whole in events just under 64 KiB, up to nearly 32 MiB", async () => {
    const line = "x".repeat(63 * KiB);
    const task = await taskWith(`yes $(${letters(line.length)}) | head -n 480`);
    expect((await task.run()).state).toBe("done");
    expect((await task.events("agent_text")).filter(({ text }) => text === line).length).toBe(480);
  });
});

describe("a test's output", () => {
  test("may be one line that is larger than the daemon's heap", async () => {
    const task = await taskWith("", { test: `${letters(400 * MiB)}; echo end` });
    expect(await task.run()).toMatchObject({ state: "done", testRuns: [{ outcome: "passed" }] });
    const log = await (await install.client.log(task.id)).text();
    expect(log.length).toBeLessThan(33 * MiB);
    expect(["of output cut", "end\\n"].filter((part) => !log.includes(part))).toEqual([]);
  });

  test("may have no end, and the run times out", async () => {
    const task = await taskWith("", { test: `yes ${"y".repeat(80)}`, testTimeout: "1s", maxAttempts: 1 });
    expect(await task.run()).toMatchObject({ state: "needs_human", testRuns: [{ outcome: "timed_out" }] });
  });
});

test("a snapshot over 100 MiB names the file and stores the rest, in a turn that is cancelled too", async () => {
  const first = "truncate -s 110M noise; echo kept > kept.txt";
  const second = "mv noise louder; echo more > more.txt; echo waiting; sleep 60";
  const task = await taskWith(`if test -e noise; then ${second}; else ${first}; fi`);
  expect((await task.run()).parked.message).toMatch(/100 MiB.*noise.*110 MiB/s);
  await install.client.reply(task.id, { text: "Go on" });
  await expect.poll(async () => (await task.events("agent_text")).at(-1).text).toBe("waiting");
  await install.client.cancel(task.id);
  await expect
    .poll(async () => (await install.cli(["show", task.id])).stdout)
    .toMatch(/louder was left out.*110 MiB/);
  expect((await install.client.snapshot(task.id)).files.map(({ path }) => path)).toEqual([
    "changed",
    "kept.txt",
    "more.txt",
  ]);
});
