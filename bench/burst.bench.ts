import { join } from "node:path";
import { type Figure, median } from "./support/figure.ts";
import {
  type LiveStream,
  listen,
  numberedLines,
  openBareStream,
  openTaskStream,
} from "./support/live-stream.ts";
import { startShellDaemon } from "./support/shell-tasks.ts";

const [LINES, ROUNDS] = [20_000, 5];

export async function* measure(): AsyncIterable<Figure> {
  const daemon = await startShellDaemon();
  try {
    const [times, floor]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      times.push(await timeBurst(await openTaskStream(daemon)));
      floor.push(await timeBurst(await openBareStream(join(daemon.folder, "bare"))));
    }
    yield {
      label: `${LINES} lines of 300 bytes, all at a live client`,
      value: median(times),
      unit: " ms",
      under: 1000,
      detail: `in turn ${times.map(Math.round).join(", ")} ms; floor ${median(floor).toFixed(0)} ms`,
    };
  } finally {
    await daemon.stop();
  }
}

async function timeBurst(stream: LiveStream): Promise<number> {
  const listener = await listen(stream);
  try {
    return await listener.time(numberedLines(LINES));
  } finally {
    listener.leave();
    await stream.end();
  }
}
