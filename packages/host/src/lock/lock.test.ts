import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { currentOwner } from "../process/owner.ts";
import { processTable } from "../process/table.ts";
import { temporaryFolder } from "../testing/folder.ts";
import { startScript } from "../testing/script.ts";
import { acquireLock, LockHeldError, lockHolder } from "./lock.ts";

const lockPath = () => join(temporaryFolder(), "lock");

async function startContender() {
  const script = startScript(new URL("./testing/contender.ts", import.meta.url));
  await script.nextLine();
  const acquire = (path) => {
    script.child.stdin.write(`${path}\n`);
    return script.nextLine();
  };
  return { ...script, pid: script.child.pid, acquire };
}

async function expectStale(path) {
  expect(await lockHolder(path)).toBeNull();
  const lock = await acquireLock(path);
  expect(await lockHolder(path)).toBe(process.pid);
  await lock.release();
  expect(readdirSync(dirname(path))).toEqual([]);
}

test("is exclusive within a process, and a second release spares the next holder", async () => {
  const path = lockPath();
  const first = await acquireLock(path);
  await expect(acquireLock(path)).rejects.toBeInstanceOf(LockHeldError);
  await first.release();
  expect(await lockHolder(path)).toBeNull();
  await acquireLock(path);
  await first.release();
  expect(await lockHolder(path)).toBe(process.pid);
});

test("another process holds it while its start time and boot match, and until it is killed", async () => {
  const path = lockPath();
  const other = await startContender();
  await other.acquire(path);
  await expect(acquireLock(path)).rejects.toMatchObject({ pid: other.pid });
  expect(await lockHolder(path)).toBe(other.pid);

  for (const change of [{ startedAt: 1 }, { bootId: "an earlier boot" }]) {
    const copy = lockPath();
    writeFileSync(copy, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), ...change }));
    await expectStale(copy);
  }
  await other.crash();
  await expectStale(path);
});

test("our own pid with another nonce is stale", async () => {
  const path = lockPath();
  writeFileSync(path, JSON.stringify({ ...(await currentOwner()), nonce: "before the reload" }));
  await expectStale(path);
});

test("a zombie holds nothing", async () => {
  const parent = spawn("sh", ["-c", "sleep 30 & echo $!; exec sleep 30"]);
  onTestFinished(() => void parent.kill());
  const pid = Number(String(await once(parent.stdout, "data")));
  const [{ startedAt }] = await processTable.read([pid]);
  const path = lockPath();
  writeFileSync(path, JSON.stringify({ ...(await currentOwner()), pid, startedAt }));
  expect(await lockHolder(path)).toBe(pid);
  process.kill(pid, "SIGKILL");
  await expect.poll(() => lockHolder(path), { timeout: 20_000 }).toBeNull();
  await expectStale(path);
});

test.each(["", "\0\0\0", '{"pid":', "null", '{"pid":-1}'])("a file that holds %j is stale", async (text) => {
  const path = lockPath();
  writeFileSync(path, text);
  await expectStale(path);
});

test("a crash in the middle of a takeover blocks nobody", async () => {
  const path = lockPath();
  writeFileSync(path, "");
  writeFileSync(`${path}.takeover`, JSON.stringify({ ...(await currentOwner()), nonce: "crashed" }));
  await expectStale(path);
});

test("of several processes that take over one stale lock, one wins and the rest name it", async () => {
  const contenders = await Promise.all(Array.from({ length: 4 }, startContender));
  const dead = JSON.stringify({ ...(await currentOwner()), startedAt: 1 });
  for (let round = 0; round < 40; round++) {
    const path = lockPath();
    writeFileSync(path, round % 2 ? dead : "");
    if (round % 3 === 0) writeFileSync(`${path}.takeover`, dead);
    const answers = await Promise.all(contenders.map((contender) => contender.acquire(path)));
    const pid = await lockHolder(path);
    expect(answers.sort()).toEqual([`holder ${pid}`, ...Array(3).fill(`refused ${pid}`)]);
  }
});
