// Touches 1 GB a second up to the size that it is given, and prints its RSS and its rate after each piece.
import { writeSync } from "node:fs";

const PIECE = 4 * 2 ** 20;
const BYTES_PER_MS = 2 ** 30 / 1000;
const [ceiling = 0, delayMs = 0] = process.argv.slice(2).map(Number);

/** @param {number} ms */
const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

// One buffer, since the garbage collector slows the allocation of many.
const memory = Buffer.allocUnsafeSlow(ceiling);
sleep(delayMs);
const start = performance.now();
for (let touched = PIECE; touched <= ceiling; touched += PIECE) {
  for (let page = touched - PIECE; page < touched; page += 4096) memory[page] = 1;
  writeSync(1, `${process.memoryUsage.rss()} ${(1000 * touched) / (performance.now() - start)}\n`);
  sleep(start + touched / BYTES_PER_MS - performance.now());
}
