import { randomUUID } from "node:crypto";
import { type ModelRequest, type Reply, startScriptedModel } from "@shonin/scripted-model/server";
import { execa } from "execa";
import { claudeBin, type Daemon, startDaemon } from "./support/daemon.ts";
import type { Figure } from "./support/figure.ts";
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
  const model = await startScriptedModel(script);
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

function script({ tools, step }: ModelRequest): Reply {
  const isEditing = tools.includes("Bash") && step === 0;
  if (isEditing)
    return { tool: "Bash", input: { command: "echo 'exports.sum = (a, b) => a + b;' > sum.js" } };
  return { text: "Add in place of subtracting.\n\nSHONIN: done" };
}

async function runBare({ env }: Daemon, cwd: string): Promise<void> {
  const run = execa({ cwd, env, extendEnv: false });
  const claude = (input: string, ...args: string[]): Promise<unknown> =>
    run(claudeBin, ["-p", "--output-format", "stream-json", "--verbose", ...args], { input });
  const conversation = randomUUID();
  git(cwd, "checkout", "--", "sum.js");
  await run("/bin/sh", ["-c", TEST], { reject: false });
  await claude(
    "Plan a fix of the sum",
    `--session-id=${conversation}`,
    "--permission-mode=dontAsk",
    "--tools=Read,Glob,Grep,Skill,Agent",
  );
  await claude(
    "Carry out the plan",
    `--resume=${conversation}`,
    "--permission-mode=default",
    "--allowedTools=Bash",
  );
  await run("/bin/sh", ["-c", TEST]);
}
