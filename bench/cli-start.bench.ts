import { execFileSync } from "node:child_process";
import { shoninBin, startDaemon } from "./support/daemon.ts";
import type { Figure } from "./support/figure.ts";
import { makeRepo } from "./support/repo.ts";
import { planned } from "./support/settle.ts";
import { against, timeInTurns } from "./support/turns.ts";

const ROUNDS = 40;
const TASKS = 10;

export async function* measure(): AsyncIterable<Figure> {
  const { client, folder, env, stop } = await startDaemon();
  try {
    const project = await client.createProject({
      repo: makeRepo(folder, { "shonin.toml": "test = false\n" }),
    });
    await Promise.all(Array.from({ length: TASKS }, () => planned(client, project.id)));
    const node = (...args: string[]): unknown => execFileSync(process.execPath, args, { env, cwd: folder });
    const { bare, help, list } = await timeInTurns(ROUNDS, {
      bare: () => node("-e", "0"),
      help: () => node(shoninBin, "--help"),
      list: () => node(shoninBin, "list"),
    });
    yield { label: "shonin --help", unit: " times node -e 0", under: 2, ...against(help, bare) };
    yield { label: "shonin list", unit: " times node -e 0", under: 3, ...against(list, bare) };
  } finally {
    await stop();
  }
}
