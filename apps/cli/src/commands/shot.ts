import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { ShotReport } from "@shonin/core/api/preview";
import { parseDuration } from "@shonin/core/project/units";
import { inert } from "@shonin/core/text/clean";
import type { Viewport } from "@shonin/host/browser/capture";
import { pathOf, readRecord } from "@shonin/host/browser/record";
import { type ShootOptions, shoot } from "@shonin/host/browser/shoot";
import { type Command, InvalidArgumentError, Option } from "commander";
import { collect } from "../arguments.ts";
import { catchInterrupts, exitCodes, UsageError } from "../exit.ts";
import { print, printJson, warn } from "../terminal/output.ts";

type Options = {
  out?: string;
  viewport?: string[];
  against?: string;
  onlyOrigin?: boolean;
  timeout: number;
  json?: boolean;
};

const defaultViewports = ["1440x900", "390x844"];

export const examples = [
  "shonin shot http://localhost:3000/ --out before",
  "shonin shot http://localhost:3000/ --against before",
  "shonin shot localhost:3000/cart --viewport 390x844 --json",
];

export function define(command: Command): void {
  command
    .argument("<url...>", "The pages to look at")
    .option("--out <dir>", "Where the pictures go (default: a new temporary folder)")
    .option(
      "--viewport <size>",
      `A window's size; may be repeated (default: ${defaultViewports.join(" and ")})`,
      collect,
    )
    .option("--against <dir>", "An earlier --out: show the difference, and only new findings")
    .option("--only-origin", "Let the browser reach nothing but these URLs' origin")
    .addOption(
      new Option("--timeout <duration>", "The time allowed for each picture")
        .argParser(duration)
        .default(30_000, "30s"),
    )
    .option("--json", "Print the report as JSON")
    .action(shot);
}

async function shot(addresses: string[], options: Options): Promise<void> {
  const urls = parseUrls(addresses);
  const viewports = [...new Set(options.viewport ?? defaultViewports)].map(parseViewport);
  const against = await readEarlier(options.against);
  const signal = catchInterrupts();
  const out = resolve(options.out ?? (await mkdtemp(join(tmpdir(), "shonin-shot-"))));
  const settings = { timeoutMs: options.timeout, onlyOrigin: options.onlyOrigin ?? false, signal };
  const { report, leftOut } = await shoot(urls, { viewports, out, against, ...settings }).catch(
    async (error) => {
      if (options.out === undefined) await rm(out, { recursive: true, force: true });
      throw signal.reason ?? error;
    },
  );
  if (options.json) printJson(report);
  else print(...describe(report, against !== null).map(inert));
  if (leftOut > 0) warn(`${leftOut} more were left out. Mend these, and look again.`);
  if (report.findings.length > 0) process.exitCode = exitCodes.error;
}

function describe({ shots, findings }: ShotReport, isCompared: boolean): string[] {
  const lines = shots.flatMap(({ path, viewport, file, difference, changedPixels }) => [
    `${path} at ${viewport}: ${file}`,
    ...(changedPixels ? [`  ${changedPixels.toLocaleString("en")} pixels changed: ${difference}`] : []),
    ...(isCompared && !changedPixels
      ? [difference ? "  Unchanged." : "  The earlier run has no such picture."]
      : []),
    ...findings.flatMap((one, index) =>
      one.path === path && one.viewport === viewport ? [`  ${index + 1}. ${one.kind}: ${one.message}`] : [],
    ),
  ]);
  const noun = `${isCompared ? "new " : ""}layout finding${findings.length === 1 ? "" : "s"}`;
  return [...lines, "", `${findings.length || "No"} ${noun}.`];
}

function parseUrls(addresses: string[]): URL[] {
  const urls = new Map<string, URL>();
  for (const address of addresses) {
    const url = URL.parse(/^[\w.-]+:\d+([/?#]|$)/.test(address) ? `http://${address}` : address);
    if (!url || !/^https?:$/.test(url.protocol)) {
      throw new UsageError(`Expected a URL such as http://localhost:3000/; got "${address}".`);
    }
    if ((urls.get(pathOf(url)) ?? url).origin !== url.origin) {
      throw new UsageError(
        `Two URLs have the path ${pathOf(url)}. To compare them, use --out for one and --against for the other.`,
      );
    }
    urls.set(pathOf(url), url);
  }
  return [...urls.values()];
}

function parseViewport(size: string): Viewport {
  const [width = 0, height = 0] = /^[1-9]\d*x[1-9]\d*$/.test(size) ? size.split("x").map(Number) : [];
  if (Math.min(width, height) >= 100 && Math.max(width, height) <= 7000) return { width, height };
  throw new UsageError(`Expected a viewport such as 390x844, each side from 100 to 7000; got "${size}".`);
}

async function readEarlier(folder: string | undefined): Promise<ShootOptions["against"]> {
  if (folder === undefined) return null;
  const record = await readRecord(folder);
  if (record) return { folder, record };
  throw new UsageError(`Expected --against to be the --out of an earlier run; "${folder}" holds none.`);
}

function duration(value: string): number {
  const ms = parseDuration(value);
  if (!ms || ms >= 2 ** 31) throw new InvalidArgumentError('Expected a duration such as "30s" or "2m".');
  return ms;
}
