import { readdir } from "node:fs/promises";
import { availableParallelism, loadavg } from "node:os";
import { build } from "./support/daemon.ts";
import type { Benchmark, Figure } from "./support/figure.ts";

const known = (await readdir(new URL(".", import.meta.url)))
  .filter((file) => file.endsWith(".bench.ts"))
  .map((file) => file.replace(".bench.ts", ""));
const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`Expected one of ${known.join(", ")}; got "${unknown}".`);
  process.exit(2);
}

build();
console.log(`Node ${process.version}, ${availableParallelism()} cores, load ${loadavg()[0]?.toFixed(1)}`);
for (const name of wanted.length > 0 ? wanted : known) {
  console.log(`\n${name}`);
  const { measure }: Benchmark = await import(`./${name}.bench.ts`);
  for await (const figure of measure()) report(figure);
}

function report({ label, value, unit, under, detail }: Figure): void {
  const isMet = value < under;
  if (!isMet) process.exitCode = 1;
  const amount = `${Number(value.toPrecision(3))}${unit}`;
  console.log(
    `  ${isMet ? "met   " : "MISSED"}  ${label}: ${amount}, target under ${under}${unit} (${detail})`,
  );
}
