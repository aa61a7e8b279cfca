import { randomUUID } from "node:crypto";
import { startScriptedModel } from "@shonin/scripted-model/server";
import { startDaemon } from "./support/daemon.ts";
import type { Figure } from "./support/figure.ts";
import { needClaude } from "./support/needs.ts";
import { editingWith, takeBareTurns } from "./support/real-agent.ts";
import { addRealProject, installBare } from "./support/real-project.ts";
import { approveAndFinish, planned, readLog } from "./support/settle.ts";
import { against, timeInTurns } from "./support/turns.ts";

const ROUNDS = 5;

export async function* measure(): AsyncIterable<Figure> {
  needClaude();
  // No two commits hold the same files, so none can lean on another's run.
  const model = await startScriptedModel(editingWith(() => `echo ${randomUUID()} > bench-note.txt`));
  const daemon = await startDaemon({ modelUrl: model.url });
  try {
    const { client } = daemon;
    const project = await addRealProject(daemon);
    const { cwd, run } = await installBare(daemon, project);
    let lastTask = "";
    const works = {
      async supervised(): Promise<void> {
        lastTask = (await approveAndFinish(client, await planned(client, project.id))).id;
      },
      async bare(): Promise<void> {
        await takeBareTurns(daemon, cwd);
        await run(project.settings.build);
        await run(project.settings.test);
      },
    };
    const first = await timeInTurns(1, works);
    const { supervised, bare } = await timeInTurns(ROUNDS, works);
    const { value, detail } = against(supervised, bare);
    const phases = (await readLog(client, lastTask)).flatMap((event) =>
      event.type === "command_started" ? [event.phase] : [],
    );
    yield {
      label: "from submission to verdict",
      value,
      unit: " times a bare script",
      under: 1.15,
      detail: `${detail}; the first took ${first.supervised.toFixed(0)} ms; the last ran: ${phases.join(", ")}`,
    };
  } finally {
    await daemon.stop();
    await model.close();
  }
}
