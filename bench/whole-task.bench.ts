import { randomUUID } from "node:crypto";
import { startScriptedModel } from "@shonin/scripted-model/server";
import { execa } from "execa";
import { type Daemon, startDaemon } from "./support/daemon.ts";
import type { Figure } from "./support/figure.ts";
import { needClaude } from "./support/needs.ts";
import { editingWith, takeBareTurns } from "./support/real-agent.ts";
import { git, makeRepo } from "./support/repo.ts";
import { approveAndFinish, planned } from "./support/settle.ts";
import { against, timeInTurns } from "./support/turns.ts";

const ROUNDS = 7;
const TEST = "node --test";
const files = {
  "sum.js": "exports.sum = (a, b) => a - b;\n",
  "sum.test.js": `const { equal } = require("node:assert");
require("node:test")("adds", () => equal(require("./sum.js").sum(2, 3), 5));\n`,
  "shonin.toml": `test = "${TEST}"\n`,
};

export async function* measure(): AsyncIterable<Figure> {
  needClaude();
  const model = await startScriptedModel(editingWith(() => "echo 'exports.sum = (a, b) => a + b;' > sum.js"));
  const daemon = await startDaemon({ modelUrl: model.url });
  try {
    const { client, folder } = daemon;
    const repo = makeRepo(folder, files);
    const project = await client.createProject({ repo });
    const bareRepo = makeRepo(folder, files);
    const works = {
      async supervised(): Promise<void> {
        // On a base that it has tested before, the daemon would skip the baseline.
        git(repo, "commit", "--quiet", "--allow-empty", "--message", randomUUID());
        await approveAndFinish(client, await planned(client, project.id));
      },
      bare: () => runBare(daemon, bareRepo),
    };
    await timeInTurns(1, works);
    const { supervised, bare } = await timeInTurns(ROUNDS, works);
    yield {
      label: "from submission to done",
      unit: " times a bare script",
      under: 1.25,
      ...against(supervised, bare),
    };
  } finally {
    await daemon.stop();
    await model.close();
  }
}

async function runBare(daemon: Daemon, cwd: string): Promise<void> {
  const run = execa({ cwd, env: daemon.env, extendEnv: false });
  git(cwd, "checkout", "--", "sum.js");
  await run("/bin/sh", ["-c", TEST], { reject: false });
  await takeBareTurns(daemon, cwd);
  await run("/bin/sh", ["-c", TEST]);
}
