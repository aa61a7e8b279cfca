import { programOf } from "../guard/command.ts";
import { type Call, callsIn, type Flow } from "./flow.ts";

export type Rehearsal = {
  /** The piece of the command that turned the failure into exit code 0. */
  hiddenBy: string | null;
  /** What the failure kept from running. */
  skipped: Flow[];
  /** The text of everything that ran. */
  ran: Set<string>;
};

type Stage = Rehearsal & { failing: ReadonlySet<Call>; hasFailed: boolean; lastFailed: boolean };

/** `set -e` overlooks a failure on the left of `&&`. */
type Status = { fails: boolean; exits?: boolean; isOverlooked?: boolean };

/** They read a runner's report from a pipe, and fail if it has a failure. */
const REPORTERS = /^(tap-[\w-]+|faucet|gotestfmt|tparse)$/;

/** What the shell would do if these calls failed and every other one passed. */
export function rehearse(flow: Flow, failing: ReadonlySet<Call>): Rehearsal {
  const stage: Stage = {
    failing,
    hasFailed: false,
    lastFailed: false,
    hiddenBy: null,
    skipped: [],
    ran: new Set(),
  };
  const { fails } = play(flow, stage);
  return { hiddenBy: fails ? null : stage.hiddenBy, skipped: stage.skipped, ran: stage.ran };
}

function play(flow: Flow, stage: Stage): Status {
  switch (flow.type) {
    case "call":
      return playCall(flow, stage);
    case "starts":
      stage.ran.add(flow.text);
      return { ...play(flow.parts[0], stage), isOverlooked: false };
    case "shell":
      return { fails: play(flow.parts[0], stage).fails };
    case "background":
      return hide(play(flow.parts[0], stage), "&", stage);
    case "loop":
      return playLoop(flow.parts[0], flow.text, stage);
    case "and": {
      const left = play(flow.parts[0], stage);
      if (!left.fails && !left.exits) return play(flow.parts[1], stage);
      stage.skipped.push(flow.parts[1]);
      return { ...left, isOverlooked: true };
    }
    case "or": {
      const left = play(flow.parts[0], stage);
      if (left.exits || !(left.fails || holdsFailure(flow.parts[1], stage))) return left;
      return replace(left, play(flow.parts[1], stage), `|| ${flow.parts[1].text}`, stage);
    }
    case "if": {
      const [condition, then, otherwise] = flow.parts;
      const tested = play(condition, stage);
      if (holdsFailure(condition, stage))
        return replace(tested, play(tested.fails ? otherwise : then, stage), `if ${condition.text}`, stage);
      // A later condition on a variable is taken to be the script's own check of the saved exit code.
      if (stage.hasFailed && condition.text.includes("$") && callsIn(flow).some(isFailingExit))
        return { fails: true, exits: true };
      return playBranch([then, otherwise], stage);
    }
    case "case":
      return playBranch(flow.parts, stage);
    case "all":
      return { fails: flow.parts.map((part) => play(part, stage)).some(({ fails }) => fails) };
    case "pipe":
      return flow.parts.reduce<Status>(
        (before, part) => {
          const { fails } = play(part, stage);
          const reports = callsIn(part).some(({ argv }) => REPORTERS.test(programOf(argv)));
          return replace(before, { fails: fails || (reports && before.fails) }, `| ${part.text}`, stage);
        },
        { fails: false },
      );
    case "sequence":
      return playSequence(flow.parts, flow.stops, stage);
  }
}

function playCall(call: Call, stage: Stage): Status {
  stage.ran.add(call.text);
  const [program, code] = call.argv;
  // `exit $status`, `[ $? -eq 5 ]` and `wait $pid` pass on a failure that the script has kept.
  const recalls =
    stage.hasFailed && /^(exit|return|test|\[|wait)$/.test(program ?? "") && call.text.includes("$");
  const repeats = program === "exit" && code === undefined && stage.lastFailed;
  const fails = stage.failing.has(call) || recalls || repeats || (stage.hasFailed && isFailingExit(call));
  stage.hasFailed ||= fails;
  stage.lastFailed = fails;
  return { fails, exits: program === "exit" && stage.hasFailed };
}

function playSequence(parts: Flow[], stops: boolean[], stage: Stage): Status {
  let status: Status = { fails: false };
  for (const [index, part] of parts.entries()) {
    status = replace(status, play(part, stage), `; ${part.text}`, stage);
    if (status.exits || (status.fails && stops[index] && !status.isOverlooked)) {
      stage.skipped.push(...parts.slice(index + 1));
      return { ...status, exits: true };
    }
  }
  return status;
}

function playLoop(body: Flow, text: string, stage: Stage): Status {
  // What this round skips, another may have run.
  const skipped = stage.skipped.length;
  const status = play(body, stage);
  stage.skipped.length = skipped;
  return status.exits || isRetryLoop(body) ? status : hide(status, text.split(/[;\n]/, 1)[0] ?? text, stage);
}

/** Nothing is known of a branch, unless the failure came from it. */
function playBranch(branches: Flow[], stage: Stage): Status {
  const taken = branches.find((branch) => holdsFailure(branch, stage));
  return taken ? play(taken, stage) : { fails: false };
}

/** `until jest; do`, or `do jest && break`. */
export function isRetryLoop(body: Flow): boolean {
  return body.type === "or" || callsIn(body).some(({ text }) => /^(break|exit 0)$/.test(text));
}

function holdsFailure(flow: Flow, { failing }: Stage): boolean {
  return callsIn(flow).some((call) => failing.has(call));
}

function isFailingExit({ argv: [program, code = "0"] }: Call): boolean {
  return program === "false" || ((program === "exit" || program === "return") && code !== "0");
}

function hide(status: Status, piece: string, stage: Stage): Status {
  return replace(status, { fails: false }, piece, stage);
}

function replace(before: Status, after: Status, piece: string, stage: Stage): Status {
  if (before.fails && !after.fails) stage.hiddenBy = piece;
  return after;
}
