import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../testing/folder.ts";
import { ENV, HOG, leave, living, MB, node, pidsIn, ROOMY, sh } from "./children.ts";

/** What every back end must do. `create` takes `createRunner`'s options, and gives a runner. */
export function conformance(create) {
  async function run(argv, { limits, durations, onOutput, ...command } = {}) {
    const ledger = temporaryFolder();
    const runner = await create({ ledger, pollMs: 20, graceMs: 200, ...durations });
    const text = { stdout: "", stderr: "" };
    const collect = (chunk, stream) => {
      text[stream] += chunk;
      return onOutput?.(chunk, stream);
    };
    const result = await runner.run(
      { argv, cwd: temporaryFolder(), env: ENV, onOutput: collect, ...command },
      { ...ROOMY, ...limits },
    );
    expect(result.backend).toBe(runner.backend);
    expect(readdirSync(ledger)).toEqual([]);
    return { ...result, ...text };
  }

  function cancelOnOutput() {
    const controller = new AbortController();
    return { signal: controller.signal, onOutput: () => controller.abort() };
  }

  const patient = { graceMs: 30_000 };

  test("passes on input, both streams and the exit code", async () => {
    const result = await run(sh("cat; echo err >&2; exit 3"), { stdin: "in" });
    expect(result).toMatchObject({ ending: "exited", exitCode: 3, stdout: "in", stderr: "err\n" });
  });

  test("a script can write to /dev/stdout and /dev/stderr", async () => {
    const result = await run(sh("echo out > /dev/stdout; echo err > /dev/stderr"));
    expect(result).toMatchObject({ exitCode: 0, stdout: "out\n", stderr: "err\n" });
  });

  test("gives the command its environment and the marker, and nothing else", async () => {
    const { stdout } = await run(["/usr/bin/env"], { env: { A: "1", SHONIN_RUN: "forged" } });
    expect(stdout).toMatch(/^A=1\nSHONIN_RUN=[0-9a-f-]{36}\n$/);
  });

  test.each([
    ["exit 137", 137],
    ["kill -TERM $$", 143],
    ["cat", 0],
  ])("`%s` is a plain exit with %i", async (script, exitCode) => {
    expect(await run(sh(script))).toMatchObject({ ending: "exited", exitCode });
  });

  test.each([
    ["a missing program", ["no-such-program"], {}, '"no-such-program" was not found'],
    ["a missing folder", ["true"], { cwd: "/no/such/folder" }, "/no/such/folder"],
    ["a file for a folder", ["true"], { cwd: process.execPath }, "no such folder"],
    ["a file that is no program", ["/etc/passwd"], {}, "executable"],
    ["a NUL in an argument", ["echo", "\0"], {}, "null bytes"],
    ["an argument too long", ["echo", "x".repeat(4 * MB)], {}, "too long"],
  ])("%s does not start", async (_name, argv, options, error) => {
    const expected = { ending: "not_started", exitCode: null, error: expect.stringContaining(error) };
    expect(await run(argv, options)).toMatchObject(expected);
  });

  test.each([
    ["a hog", node(HOG)],
    ["a hog whose parent would exit 0", sh('"$NODE" -e "$HOG"; exit 0')],
  ])("%s is out of memory", async (_name, argv) => {
    const limits = { memoryBytes: 150 * MB };
    const result = await run(argv, { env: { ...ENV, HOG }, limits, durations: patient });
    expect(result.ending).toBe("out_of_memory");
    expect(result.peakBytes).toBeGreaterThanOrEqual(150 * MB);
  });

  test("reports the peak of a run under its cap", async () => {
    const { peakBytes, ending } = await run(
      node(`x = Buffer.alloc(100 * ${MB}, 1); setTimeout(() => {}, 600)`),
    );
    expect(ending).toBe("exited");
    expect(peakBytes).toBeGreaterThan(100 * MB);
    expect(peakBytes).toBeLessThan(250 * MB);
  });

  test("a command that traps TERM and exits 0 has timed out", async () => {
    const script = 'trap "echo trapped; exit 0" TERM; sleep 50 & wait';
    const result = await run(sh(script), { limits: { timeoutMs: 300 }, durations: patient });
    expect(result).toMatchObject({ ending: "timed_out", exitCode: 0, stdout: "trapped\n" });
  });

  test("a command that ignores TERM is killed, and the first cause stands", async () => {
    const controller = new AbortController();
    const result = await run(sh('trap "echo term" TERM; for i in $(seq 50); do sleep 1 & wait; done'), {
      limits: { timeoutMs: 300 },
      signal: controller.signal,
      onOutput: () => controller.abort(),
    });
    expect(result).toMatchObject({ ending: "timed_out", exitCode: 137, stdout: "term\n" });
  });

  test("a trap's own commands may finish", async () => {
    const script = 'trap "sleep 0.2 && echo tidy; exit" TERM; sleep 50 & echo up; wait';
    const result = await run(sh(script), { ...cancelOnOutput(), durations: patient });
    expect(result).toMatchObject({ ending: "cancelled", stdout: "up\ntidy\n" });
  });

  test("a command that turns hog when told to stop loses its grace", async () => {
    const script = `process.once("SIGTERM", () => { ${HOG} }); console.log("up"); setTimeout(() => {}, 30000)`;
    const options = { limits: { memoryBytes: 150 * MB }, durations: { graceMs: 50_000 } };
    const result = await run(node(script), { ...cancelOnOutput(), ...options });
    expect(result).toMatchObject({ ending: "cancelled", exitCode: 137 });
  });

  test("an aborted signal starts nothing", async () => {
    const cwd = temporaryFolder();
    const result = await run(["touch", "ran"], { cwd, signal: AbortSignal.abort() });
    expect(result).toMatchObject({ ending: "cancelled", exitCode: null });
    expect(readdirSync(cwd)).toEqual([]);
  });

  test.each([
    ["holds stdout", sh("sleep 50 & echo $!")],
    ["ignores TERM", sh('trap "" TERM; sleep 50 & echo $!')],
    ["is stopped", sh("sleep 50 & kill -STOP $!; echo $!")],
    ["has a session of its own", node(leave('{ detached: true, stdio: "inherit" }'))],
    ["has no environment", node(leave('{ env: {}, stdio: "ignore" }'))],
    [
      "has neither, but was seen with its parent",
      node(`${leave('{ detached: true, env: {}, stdio: "ignore" }')} setTimeout(() => {}, 600)`),
    ],
  ])("reaps a leftover that %s", async (_name, argv) => {
    const result = await run(argv);
    expect(result).toMatchObject({ ending: "exited", exitCode: 0, stdout: expect.stringMatching(/^\d+\n$/) });
    expect(await living(pidsIn(result.stdout))).toEqual([]);
  });

  test("large input to a command that never reads it", async () => {
    const stdin = "x".repeat(8 * MB);
    expect(await run(["true"], { stdin })).toMatchObject({ ending: "exited", exitCode: 0 });
    expect(await run(sh("echo up; sleep 50"), { stdin, ...cancelOnOutput() })).toMatchObject({
      ending: "cancelled",
    });
  });

  test("a slow consumer loses nothing", async () => {
    const result = await run(sh("sleep 50 & head -c 300000 /dev/zero; echo end >&2"), {
      durations: { drainMs: 20 },
      onOutput: () => sleep(60),
    });
    expect([result.ending, result.stdout.length, result.stderr]).toEqual(["exited", 300_000, "end\n"]);
  });

  test("a waiting consumer holds the command back", async () => {
    const cwd = temporaryFolder();
    let hadFinished: boolean | undefined;
    const onOutput = async () => {
      if (hadFinished !== undefined) return;
      await sleep(300);
      hadFinished = existsSync(join(cwd, "finished"));
    };
    const { stdout } = await run(sh("head -c 8000000 /dev/zero; touch finished"), { cwd, onOutput });
    expect([hadFinished, stdout.length]).toEqual([false, 8_000_000]);
  });

  test("endless output times out", async () => {
    const result = await run(["yes"], { limits: { timeoutMs: 200 }, onOutput: () => sleep(1) });
    expect(result.ending).toBe("timed_out");
  });

  test("a consumer that never answers does not block a cancel", async () => {
    const { signal, onOutput } = cancelOnOutput();
    const result = await run(["yes"], { signal, onOutput: () => new Promise(onOutput) });
    expect(result.ending).toBe("cancelled");
  });

  test.each([
    ["throws", sh("echo $$; exec sleep 50"), () => JSON.parse("")],
    ["rejects after the exit", sh("echo $$"), () => sleep(200).then(() => JSON.parse(""))],
  ])("a consumer that %s cancels the run", async (_name, argv, onOutput) => {
    const result = await run(argv, { onOutput });
    expect(result.ending).toBe("cancelled");
    expect(await living(pidsIn(result.stdout))).toEqual([]);
  });

  test("the end of one run leaves another alone", async () => {
    const cwd = temporaryFolder();
    const waiting = run(sh("until [ -e go ]; do sleep 0.05; done"), { cwd });
    await run(sh("sleep 50 & sleep 0.1"));
    writeFileSync(join(cwd, "go"), "");
    expect(await waiting).toMatchObject({ ending: "exited", exitCode: 0 });
  });
}
