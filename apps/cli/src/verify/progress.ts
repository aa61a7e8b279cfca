import type { Output } from "@shonin/core/api/events";
import { firstLine, stripColours } from "@shonin/core/text/clean";
import { columns, quote } from "../terminal/layout.ts";
import { say } from "../terminal/output.ts";
import { dim, yellow } from "../terminal/style.ts";
import { stopwatch } from "../views/time.ts";

export type Progress = {
  tell(text: string): void;
  onStage(stage: string): void;
  onOutput(output: Output): void;
};

/** A runner that has failed and left a server open looks the same as a slow one, until the time limit. */
const silenceMs = 60_000;

/** A line on stderr for each command, with the time and the stage. */
export function startProgress(isVerbose: boolean): Progress {
  const start = Date.now();
  let stage = "";
  let tail = "";
  let silence: NodeJS.Timeout | undefined;

  function tell(text: string): void {
    say(`${dim(`${stopwatch(Date.now() - start).padStart(5)}  ${stage.padEnd(8)}`)} ${text}`);
  }

  function tellOfSilence(): void {
    const last = stripColours(tail).trimEnd().split("\n").at(-1);
    tell(yellow("It has printed nothing for a minute. With --verbose you see all its output."));
    if (last) say(...quote(firstLine(last, 160), columns(process.stderr), " ".repeat(16)));
  }

  return {
    tell,
    onStage(next) {
      stage = next;
      clearTimeout(silence);
    },
    onOutput(output) {
      clearTimeout(silence);
      if (output.type === "notice") return tell(dim(output.text));
      if (output.type === "command_started") {
        tail = "";
        tell(firstLine(output.command, 160));
      } else if (output.type === "command_output") {
        tail = (tail + output.text).slice(-2000);
        if (isVerbose) say(...quote(stripColours(output.text), columns(process.stderr), "       "));
      }
      if (!isVerbose) silence = setTimeout(tellOfSilence, silenceMs).unref();
    },
  };
}
