import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { createClient } from "@shonin/client/client";
import { offlineEnvironment } from "@shonin/scripted-model/environment";
import { startScriptedModel } from "@shonin/scripted-model/server";
import { execa } from "execa";
import { expect } from "vitest";
import { scriptedAgentBin } from "./agents.ts";
import { eventually } from "./eventually.ts";

export const shoninBin = fileURLToPath(new URL("../../dist/shonin.js", import.meta.url));

/**
 * The built daemon, in a home of its own, with a scripted model. Pass `agent: claudeBin` where the real CLI is the subject.
 * It starts from an empty environment, so it can reach no login on this machine.
 */
export async function startInstall({ env: moreEnv = {}, args = [], agent = scriptedAgentBin } = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "shonin-install-")));
  const home = join(folder, "state");
  mkdirSync(join(folder, "user"));
  const scripts = new Map();
  const model = await startScriptedModel((request) => {
    const marker = [...scripts.keys()].find((key) => request.transcript.includes(key));
    return scripts.get(marker)(request);
  });
  const env = {
    PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    ...offlineEnvironment({ url: model.url, home: join(folder, "user") }),
    SHELL: "/bin/bash",
    CLAUDE_CODE_MAX_RETRIES: "0",
    SHONIN_HOME: home,
    SHONIN_CLAUDE_BIN: agent,
    ...(typeof moreEnv === "function" ? moreEnv({ url: model.url, home: join(folder, "user") }) : moreEnv),
  };
  const address = () => JSON.parse(readFileSync(join(home, "daemon.json"), "utf8"));
  let daemon = null;

  const install = {
    folder,
    home,
    env,
    scripts,
    log: "",
    get url() {
      return address().url;
    },
    get pid() {
      return daemon.pid;
    },
    async start() {
      daemon = execa(process.execPath, [shoninBin, "serve", "--port", "0", ...args], {
        env,
        extendEnv: false,
        reject: false,
        buffer: false,
        stdout: "ignore",
      });
      daemon.stderr.on("data", (chunk) => {
        install.log += chunk;
      });
      const died = daemon.then(() => Promise.reject(new Error(`The daemon exited:\n${install.log}`)));
      await Promise.race([died, eventually(() => expect(address().pid).toBe(daemon.pid))]);
      install.token = readFileSync(join(home, "token"), "utf8").trim();
      install.client = createClient({ url: () => install.url, token: install.token });
    },
    async kill(signal) {
      if (daemon.exitCode !== null || daemon.signalCode !== null) return;
      process.kill(daemon.pid, signal);
      await once(daemon, "exit");
    },
    cli: (cliArgs, options = {}) =>
      execa(process.execPath, [shoninBin, ...cliArgs], {
        extendEnv: false,
        reject: false,
        all: true,
        cwd: folder,
        input: "",
        ...options,
        env: { ...env, ...options.env },
      }),
    async stop() {
      await install.kill("SIGINT");
      await model.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await install.start();
  return install;
}
