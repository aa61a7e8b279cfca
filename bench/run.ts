import { readdir } from "node:fs/promises";
import { availableParallelism, loadavg } from "node:os";
import type { Benchmark, Figure } from "./support/figure.ts";
import { Missing } from "./support/needs.ts";

const known = (await readdir(new URL(".", import.meta.url)))
  .filter((file) => file.endsWith(".bench.ts"))
  .map((file) => file.replace(".bench.ts", ""));
const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`Expected one of ${known.join(", ")}; got "${unknown}".`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${availableParallelism()} cores, load ${loadavg()[0]?.toFixed(1)}`);
for (const name of wanted.length > 0 ? wanted : known) {
  console.log(`\n${name}`);
  try {
    const { measure }: Benchmark = await import(`./${name}.bench.ts`);
    for await (const figure of measure()) report(figure);
  } catch (error) {
    reportError(error as NodeJS.ErrnoException);
  }
}

function report({ label, value, unit, under, detail }: Figure): void {
  const amount = `${label}: ${Number(value.toPrecision(3))}${unit}`;
  if (under === null) return void console.log(`  stated  ${amount} (${detail})`);
  const isMet = value < under;
  if (!isMet) process.exitCode = 1;
  console.log(`  ${isMet ? "met   " : "MISSED"}  ${amount}, target under ${under}${unit} (${detail})`);
}

function reportError(error: NodeJS.ErrnoException): void {
  if (error instanceof Missing) console.log(`  skipped: needs ${error.message}`);
  else if (error.code === "ENOENT" && error.syscall?.startsWith("spawn"))
    console.log(`  skipped: needs ${error.path}`);
  else {
    process.exitCode = 1;
    console.log(`  FAILED  ${error.message}`);
  }
}
