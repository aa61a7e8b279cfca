import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Figure, median, percentile } from "./support/figure.ts";
import { listen, numberedLines, openBareStream, openTaskStream } from "./support/live-stream.ts";
import { startShellDaemon } from "./support/shell-tasks.ts";

const LINES = 500;

export async function* measure(): AsyncIterable<Figure> {
  const daemon = await startShellDaemon();
  try {
    const streams = [
      await openTaskStream(daemon),
      await openBareStream(join(daemon.folder, "bare")),
    ] as const;
    const [ours, bare] = [await listen(streams[0]), await listen(streams[1])];
    const [times, floor]: [number[], number[]] = [[], []];
    for (const text of numberedLines(LINES)) {
      times.push(await ours.time([text]));
      floor.push(await bare.time([text]));
      await sleep(5);
    }
    for (const listener of [ours, bare]) listener.leave();
    for (const stream of streams) await stream.end();
    yield {
      label: "an agent's line to a live client, 99th percentile",
      value: percentile(times, 0.99),
      unit: " ms",
      under: 25,
      detail: `median ${median(times).toFixed(1)} ms; floor ${percentile(floor, 0.99).toFixed(1)} ms, median ${median(floor).toFixed(1)} ms`,
    };
  } finally {
    await daemon.stop();
  }
}
