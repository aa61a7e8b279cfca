import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { type Figure, median } from "./support/figure.ts";
import { type LiveStream, numberedLines, openBareStream, openTaskStream } from "./support/live-stream.ts";
import { agentLine, startShellDaemon } from "./support/shell-tasks.ts";

const CLIENTS = 1000;
const cases = [
  { name: "one line at a time", lines: 1, rounds: 60 },
  { name: "1,000 lines at once", lines: 1000, rounds: 5 },
];

export async function* measure(): AsyncIterable<Figure> {
  const daemon = await startShellDaemon();
  try {
    const [task, bare] = [await openTaskStream(daemon), await openBareStream()];
    const [ours, theirs] = [await connectAll(task), await connectAll(bare)];
    for (const { name, lines, rounds } of cases) {
      const [times, floor]: [number[], number[]] = [[], []];
      for (let round = 0; round < rounds; round++) {
        times.push(await timeDelivery(task, ours, lines));
        floor.push(await timeDelivery(bare, theirs, lines));
      }
      const rate = (all: number[]): string => ((lines * CLIENTS) / median(all)).toFixed(0);
      yield {
        label: `${name} to ${CLIENTS} clients, time against bare node:http`,
        value: median(times) / median(floor),
        unit: "×",
        // 0.7 times its rate.
        under: 1.42,
        detail: `${rate(times)} against ${rate(floor)} thousand frames a second`,
      };
    }
    for (const client of [...ours, ...theirs]) client.destroy();
    for (const stream of [task, bare]) await stream.end();
  } finally {
    await daemon.stop();
  }
}

async function connectAll({ url, token, id, after }: LiveStream): Promise<IncomingMessage[]> {
  const headers = { authorization: `Bearer ${token}`, accept: "text/event-stream" };
  const clients: IncomingMessage[] = [];
  while (clients.length < CLIENTS) {
    const [response] = await once(
      get(`${url}/v1/tasks/${id}/events?after=${after}`, { headers }),
      "response",
    );
    if (response.statusCode !== 200) throw new Error(`Expected a stream; got status ${response.statusCode}.`);
    clients.push(response);
  }
  return clients;
}

async function timeDelivery(stream: LiveStream, clients: IncomingMessage[], count: number): Promise<number> {
  const last = randomUUID();
  const lines = [...numberedLines(count - 1), last.padStart(300, ".")].map(agentLine).join("");
  const arrivals = clients.map((client) => untilEnd(client, last));
  const start = performance.now();
  stream.say(lines);
  await Promise.all(arrivals);
  return performance.now() - start;
}

/** Looks only at the end of each chunk. Parsing every frame would measure the clients, and not the server. */
function untilEnd(client: IncomingMessage, last: string): Promise<void> {
  let end = "";
  return new Promise((resolve) => {
    client.on("data", function look(chunk: Buffer): void {
      end = (end + chunk.toString("latin1", Math.max(0, chunk.length - 200))).slice(-200);
      if (!end.includes(last)) return;
      client.off("data", look);
      resolve();
    });
  });
}
