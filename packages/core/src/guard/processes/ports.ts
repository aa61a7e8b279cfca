import type { Ancestor, Socket } from "../ancestry.ts";
import { hasOption, optionValue, readOptions } from "../options.ts";
import { type Hit, selectByName } from "./by-name.ts";
import { listing, markOf, namedBy, type World } from "./marks.ts";

type Held = Socket & { ancestor: Ancestor };

/** `lsof -i :PORT` lists a port's clients as well as its server. */
export function lsofOutput(world: World, args: readonly string[]): string {
  const read = readOptions(args, "-c -p -u -d");
  const [name, pids] = [optionValue(read, "-c"), optionValue(read, "-p")];
  const addresses = args.filter((arg) => /^(-\w*i)?[46]?(tcp|udp)?(@[^:]*)?:/i.test(arg));
  const ports =
    addresses.length > 0 ? addresses.map((address) => address.slice(address.lastIndexOf(":") + 1)) : null;
  const onlyListening = args.some((arg) => /:listen$/i.test(arg));
  const held = args.some((arg) => /^-\w*i/.test(arg)) ? holders(world, ports, onlyListening) : [];
  const others = [
    ...(name === undefined ? [] : selectByName(world, [`^${name}`], true).map(({ ancestor }) => ancestor)),
    ...(pids === undefined ? [] : namedBy(world, pids)),
  ];
  const isTerse = hasOption(read, "-t");
  return listing([
    ...held.map((each) => (isTerse ? markOf(world, each.ancestor) : socketRow(world, each))),
    ...(hasOption(read, "-a") && ports ? [] : others.map((ancestor) => markOf(world, ancestor))),
  ]);
}

/** For `ss` and `netstat`, with a filter such as `sport = :3000`. */
export function socketTable(world: World, args: readonly string[]): string {
  const ports = args.flatMap(
    (arg) => /port\W+\d+/.exec(arg)?.[0].match(/\d+/) ?? /^:(\d+)$/.exec(arg)?.[1] ?? [],
  );
  const onlyListening = args.some((arg) => /^-[a-z]*l/.test(arg));
  return listing(
    holders(world, ports.length > 0 ? ports : null, onlyListening).map((each) => socketRow(world, each)),
  );
}

/** For `fuser 3000/tcp` and `kill-port 3000`. */
export function selectByPort(world: World, args: readonly string[]): Hit[] {
  const ports = args.flatMap((arg) => /^:?([\d,]+)(\/(tcp|udp))?$/.exec(arg)?.[1] ?? []);
  if (ports.length === 0) return [];
  return holders(world, ports, true).map(({ ancestor, port }) => ({
    ancestor,
    how: `it listens on port ${port}`,
  }));
}

/** `ports` are lists and ranges, such as "80,3000-3010". Null means any. */
function holders({ ancestry }: World, ports: string[] | null, onlyListening: boolean): Held[] {
  const ranges = ports?.flatMap((list) => list.split(",")).map((range) => range.split("-").map(Number));
  const isWanted = ({ port, isListening }: Socket): boolean =>
    (isListening || !onlyListening) &&
    (ranges?.some(([from = -1, to = from]) => from <= port && port <= to) ?? true);
  return ancestry.flatMap((ancestor) =>
    ancestor
      .sockets()
      .filter(isWanted)
      .map((socket) => ({ ...socket, ancestor })),
  );
}

/** One row with what any of these tools would show, so that a grep written for one of them finds it. */
function socketRow(world: World, { ancestor, port, isListening }: Held): string {
  const state = isListening ? "LISTEN" : "ESTABLISHED";
  return `${ancestor.name} tcp TCP 127.0.0.1:${port} (${state}) pid=${markOf(world, ancestor)}/${ancestor.name}`;
}
