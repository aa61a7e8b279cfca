import type { Ancestor } from "./ancestry.ts";
import { programOf, type SimpleCommand } from "./command.ts";
import { type Denial, quote } from "./denial.ts";
import { hasOption, optionValue, readOptions } from "./options.ts";
import {
  type Hit,
  readPgrep,
  selectByName,
  selectLikeKillall,
  selectLikePgrep,
} from "./processes/by-name.ts";
import { awkOutput } from "./processes/filters.ts";
import { namedBy, type World, worldOf } from "./processes/marks.ts";
import { selectByPort } from "./processes/ports.ts";

const SIGNAL =
  /^-(\d+|(SIG)?(HUP|INT|QUIT|ILL|TRAP|ABRT|BUS|FPE|KILL|USR[12]|SEGV|PIPE|ALRM|TERM|CHLD|CONT|STOP|TSTP|TTIN|TTOU|URG|XCPU|XFSZ|VTALRM|PROF|WINCH|IO|PWR|SYS|RTM\S+))$/i;
const KILLALL_VALUED = "-s --signal -u --user -o --older-than -y --younger-than -n --ns -Z --context";
const INSTEAD =
  "Run `shonin reap` to end what earlier commands left running, or kill one process by its own pid.";

/** The first command that would signal an ancestor. */
export function refuseKills(commands: SimpleCommand[], ancestry: readonly Ancestor[]): Denial | null {
  const world = worldOf(ancestry);
  for (const command of commands) {
    const hits = command.isDormant ? [] : victimsOf(world, command);
    if (hits.length === 0) continue;
    const victims = [...new Set(hits.map(({ ancestor }) => describe(ancestor)))].slice(0, 4).join(" and ");
    const how = hits[0]?.how ?? "";
    const verb = /not spelt out|intricate/.test(how) ? "could" : "would";
    return { reason: `${quote(command.text)} ${verb} kill ${victims}: ${how}. ${INSTEAD}`, fix: null };
  }
  return null;
}

function victimsOf(world: World, { argv, stdin }: SimpleCommand): Hit[] {
  const program = programOf(argv);
  const args = argv.slice(1);
  if (/^[gmn]?awk$/.test(program) && args.some((arg) => /"\W*kill\b/.test(arg)))
    return byPid(world, awkOutput(world, args, stdin).replace(/\d/g, ""));
  if (
    argv.slice(0, 4).some((word) => /(^|\/)kill-port(@.*)?$/.test(word)) &&
    /^(kill-port|npx|bunx|pnpm|yarn)$/.test(program)
  )
    return selectByPort(world, args);
  if (program === "kill") return victimsOfKill(world, args);

  const signal = args.find((arg) => SIGNAL.test(arg));
  const rest = args.filter((arg) => arg !== signal);
  if (signal === "-0") return [];
  switch (program) {
    case "pkill": {
      const read = readPgrep(rest);
      return optionValue(read, "--signal") === "0" ? [] : selectLikePgrep(world, read);
    }
    case "killall": {
      const read = readOptions(rest, KILLALL_VALUED);
      const isHarmless =
        optionValue(read, "-s --signal") === "0" || hasOption(read, "-l --list -V --version");
      return isHarmless ? [] : selectLikeKillall(world, read);
    }
    case "killall5":
      return everyone(world);
    case "fuser":
      return hasOption(readOptions(rest, "-n"), "-k --kill") ? selectByPort(world, rest) : [];
    default:
      return [];
  }
}

/** Only the first argument can be a signal, so `kill -1 42` hangs up on one process, and `kill -9 -1` kills all. */
function victimsOfKill(world: World, args: string[]): Hit[] {
  const [first = "", second] = args;
  if (/^(-[lL]|--(list|table|help))/.test(first)) return [];
  const isNamed = /^(-[sn]|--signal)$/.test(first);
  if ((isNamed ? second : first.replace(/^-(s|n|-signal=)?/, "")) === "0" && first.startsWith("-")) return [];
  const targets = args.slice(isNamed ? 2 : first.startsWith("-") && args.length > 1 ? 1 : 0);
  return targets.flatMap((target): Hit[] => {
    if (/^-0*1$/.test(target)) return everyone(world);
    if (/^-?0+$/.test(target)) {
      const shells = world.ancestry.filter(({ role }) => role === "shell");
      return shells.map((ancestor) => ({ ancestor, how: "0 means the shell's whole process group" }));
    }
    if (target.startsWith("-"))
      return namedBy(world, target.slice(1), "group").map((ancestor) => ({
        ancestor,
        how: "that is its process group",
      }));
    // The kill program of util-linux takes names too.
    return /^[a-z][\w.-]*$/i.test(target) ? selectByName(world, [target]) : byPid(world, target);
  });
}

function byPid(world: World, pids: string): Hit[] {
  return namedBy(world, pids).map((ancestor) => ({
    ancestor,
    how: "its pid is among those that reach the kill",
  }));
}

function everyone({ ancestry }: World): Hit[] {
  return ancestry.map((ancestor) => ({ ancestor, how: "it signals every process" }));
}

function describe({ role, name, pid }: Ancestor): string {
  if (role === "shell") return "the shell that runs it";
  return `${role === "agent" ? "the agent" : "the supervisor"} (${name}${pid === null ? "" : `, pid ${pid}`})`;
}
