import { stripColours } from "../text/clean.ts";
import { byteLength, cutMiddle } from "../text/cut.ts";
import { asPlainGo } from "./reports/go.ts";

const failureLine =
  /^\s*(?:not ok\b|[✖✗×●⨯]|FAIL|--- FAIL|ERROR|E {2,}|\d+\) |_{3,} .* _{3,}$|---- .* ----$)|\b\w*(?:Error|Exception)\b|\bpanic(?:ked)?\b|\berror(?:\[| TS|:)/;
const linesAfterFailure = 25;
const maxLineBytes = 1000;

/** A run that did not pass, for an agent or a person, in at most `maxBytes`. */
export function describeRun(
  run: { summary: string; command: string; output: string; failedTests?: string[] },
  maxBytes: number,
): string {
  const names = (run.failedTests ?? []).map((name) => `  ${name}\n`);
  const failed = names.length > 0 ? `Failed:\n${takeLines(names, maxBytes / 8).join("")}` : "";
  const heading = `${run.summary}\n${failed}$ ${cutMiddle(run.command, 500)}\n`;
  return heading + (excerptFailures(run.output, maxBytes - byteLength(heading)) || "(no output)");
}

/** Fits a command's output into `maxBytes`: whole if it can be, else its failures first and then its end. */
function excerptFailures(output: string, maxBytes: number): string {
  const plain = stripColours(output).trim();
  if (byteLength(plain) <= maxBytes) return plain;

  const lines = asPlainGo(plain.split("\n")).map((line) => cutMiddle(line, maxLineBytes));
  const failures = takeLines(linesAroundFailures(lines), maxBytes * 0.7);
  const head = failures.length > 0 ? `[The failures:]\n${failures.join("\n")}\n\n` : "";
  const heading = "[The output was too long, and was cut. Its end:]\n";
  const end = takeLines(lines.toReversed(), maxBytes - byteLength(head + heading)).reverse();
  return head + heading + end.join("\n");
}

function* linesAroundFailures(lines: string[]): Iterable<string> {
  let remaining = 0;
  for (const line of lines) {
    if (failureLine.test(line)) remaining = linesAfterFailure;
    else if (/^\s*(?:ok\b|[✓✔]|PASS)/.test(line)) remaining = 0;
    if (remaining-- > 0) yield line;
  }
}

function takeLines(lines: Iterable<string>, maxBytes: number): string[] {
  const taken: string[] = [];
  let bytes = 0;
  for (const line of lines) {
    bytes += byteLength(line) + 1;
    if (bytes > maxBytes) break;
    taken.push(line);
  }
  return taken;
}
