import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { createClient } from "@shonin/client/client";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { shoninBin } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { canIsolate } from "./support/needs.ts";
import { submit, sum, sumProject } from "./support/scenario.ts";

const diskBytes = 128 * 1024 ** 2;
const files = { ...sumProject, ".stand-in.sh": `printf '${sum.fixed}' > sum.js\n` };

/** A daemon whose home is a small tmpfs. The shell keeps the mount alive, and starts one for each line it reads. */
async function installOnSmallDisk() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "shonin-full-")));
  const home = join(folder, "state");
  mkdirSync(home);
  const mount = ["--dev-bind", "/", "/", "--die-with-parent", "--size", String(diskBytes), "--tmpfs", home];
  const loop = 'echo $$; while read line; do "$@" < /dev/null; echo "exit $?"; done';
  const shell = execa(
    "bwrap",
    [...mount, "sh", "-c", loop, "sh", process.execPath, shoninBin, "serve", "--port", "0"],
    {
      env: {
        PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
        HOME: folder,
        SHONIN_HOME: home,
        SHONIN_CLAUDE_BIN: fileURLToPath(new URL("support/stand-in-agent.mjs", import.meta.url)),
      },
      extendEnv: false,
      reject: false,
    },
  );
  const inside = `/proc/${Number((await once(shell.stdout, "data"))[0])}/root${home}`;
  const install = { folder, scripts: new Map(), filler: join(inside, "filler"), log: "", isRunning: false };
  shell.stdout.on("data", () => Object.assign(install, { isRunning: false }));
  shell.stderr.on("data", (chunk) => Object.assign(install, { log: install.log + chunk }));
  const read = (name) => readFileSync(join(inside, name), "utf8").trim();

  install.start = async () => {
    Object.assign(install, { isRunning: true, log: "" });
    shell.stdin.write("\n");
    await eventually(() => expect(install.log).toMatch(/"Serving"|"fatal"/));
    if (!install.log.includes('"Serving"')) return eventually(() => expect(install.isRunning).toBe(false));
    Object.assign(install, JSON.parse(read("daemon.json")));
    install.client = createClient({ url: install.url, token: read("token") });
  };
  install.stop = async () => {
    if (install.isRunning) process.kill(install.pid, "SIGINT");
    await eventually(() => expect(install.isRunning).toBe(false));
  };
  onTestFinished(async () => {
    await install.stop();
    shell.stdin.end();
    await shell;
    rmSync(folder, { recursive: true, force: true });
  });
  await install.start();
  return install;
}

test.skipIf(!canIsolate())(
  "a full disk gives clear errors, and loses nothing that was acknowledged",
  async () => {
    const install = await installOnSmallDisk();
    const [finished, waiting, approved] = await Promise.all(
      [1, 2, 3].map(() => submit(install, [], { files })),
    );
    await Promise.all([finished.run(), waiting.settled(), approved.settled()]);
    const readiness = async () => (await fetch(`${install.url}/readyz`)).json();

    expect(() => writeFileSync(install.filler, Buffer.alloc(diskBytes))).toThrow("ENOSPC");
    const isFull = { message: expect.stringContaining("disk is full"), status: 507 };
    expect(await readiness()).toMatchObject({ status: 503, detail: isFull.message });
    await expect(submit(install, [], { repo: waiting.repo, project: waiting.project })).rejects.toMatchObject(
      isFull,
    );

    // Other writes are let through while they fit.
    const isApproved = await approved.approve().then(Boolean, () => false);
    let name = null;
    let refusal = null;
    for (let count = 0; refusal === null; count++) {
      const settings = {
        test: `node check.js # ${crypto.getRandomValues(Buffer.alloc(1500)).toString("hex")}`,
      };
      await install.client.updateProject(finished.project, { name: `name-${count}`, settings }).then(
        (project) => ({ name } = project),
        (error) => (refusal = error),
      );
    }
    if (refusal.status) expect(refusal).toMatchObject(isFull);
    else await eventually(() => expect(install.log).toMatch(/"fatal".*disk is full/));

    await install.stop();
    await install.start();
    expect(install.log).toMatch(/"fatal".*(disk is full|no space left)/);

    rmSync(install.filler);
    await install.start();
    expect(await readiness()).toMatchObject({ status: "ok" });
    if (name !== null) expect(await install.client.getProject(finished.project)).toMatchObject({ name });
    expect(await (await install.client.diff(finished.id)).text()).toContain("a + b");
    expect(await waiting.run()).toMatchObject({ state: "done" });
    const resumed = isApproved ? await approved.settled() : await approved.run();
    if (resumed.parked) expect(resumed.parked.message).toMatch(/no space left/i);
    expect(resumed.parked ? await approved.reply() : resumed).toMatchObject({ state: "done" });
  },
  180_000,
);

test.skipIf(!canIsolate())(
  "a write-ahead log that cannot grow ends the process, and keeps its commits",
  async () => {
    const disk = mkdtempSync(join(tmpdir(), "shonin-full-"));
    onTestFinished(() => rmSync(disk, { recursive: true }));
    const script = fileURLToPath(
      new URL("../apps/daemon/src/database/testing/fill-the-log.ts", import.meta.url),
    );
    const { stdout, stderr } = await execa(
      "bwrap",
      [
        ...["--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent"],
        ...["--size", String(diskBytes), "--tmpfs", disk, "sh", "-c", '"$@" fill; "$@" read', "sh"],
        ...[process.execPath, "--import", "tsx", script, disk],
      ],
      { timeout: 50_000 },
    );
    expect(JSON.parse(stderr)).toMatchObject({
      level: "fatal",
      msg: expect.stringContaining("disk is full"),
    });
    expect(stdout).toMatch(/acknowledged (\d+)\nkept \1$/);
  },
);
