import type { Ancestor } from "../ancestry.ts";
import { UNKNOWN } from "../command.ts";
import { selectByName } from "./by-name.ts";
import { listing, markOf, namedBy, parentOf, type World } from "./marks.ts";

type Request = {
  columns: string[];
  lists: [option: string, value: string][];
  showsAll: boolean;
  showsArguments: boolean;
};

/** The ancestors' rows of what `ps` would print. */
export function psOutput(world: World, args: readonly string[]): string {
  const { columns, lists, showsAll, showsArguments } = readPs(args);
  const listed =
    showsAll || lists.length === 0
      ? world.ancestry
      : lists.flatMap(([option, value]) => select(world, option, value));
  const shown =
    columns.length > 0 ? columns : showsArguments ? ["user", "pid", "time", "args"] : ["pid", "time", "comm"];
  return listing(listed.map((ancestor) => shown.map((column) => cell(world, ancestor, column)).join(" ")));
}

/** `ps` takes options with one dash, with two, and with none, and the same letter differs between them. */
function readPs(args: readonly string[]): Request {
  const request: Request = { columns: [], lists: [], showsAll: false, showsArguments: false };
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    const isBsd = !arg.startsWith("-");
    if (isBsd && !/^[a-zA-Z]/.test(arg)) {
      request.lists.push(["p", arg]);
      continue;
    }
    const shape = arg.startsWith("--")
      ? /^--()(pid|ppid|format|user|sort|sid)(?:=(.*))?$/s
      : isBsd
        ? /^([a-zA-Z]*?)([oOpU])(.*)$/s
        : /^-([a-zA-Z]*?)([oOpqCgsU]|(?<!a)u(?!x))(.*)$/s;
    const [, flags = arg.startsWith("--") ? "" : arg, option, attached] = shape.exec(arg) ?? [];
    request.showsAll ||= isBsd ? /[ax]/.test(flags) : /[aAeN]/.test(flags);
    request.showsArguments ||= isBsd || /[fFux]/.test(flags);
    if (option === undefined) continue;
    const value = attached || (args[++index] ?? "");
    if (option === "O") request.columns.push("pid", "args");
    if (/^(o|O|format)$/.test(option))
      request.columns.push(...value.split(/[ ,]/).map((column) => column.replace(/[=:].*/, "")));
    else if (option !== "sort") request.lists.push([option, value]);
  }
  return request;
}

function select(world: World, option: string, value: string): readonly Ancestor[] {
  if (option === "C") return selectByName(world, value.split(/[ ,]/)).map(({ ancestor }) => ancestor);
  if (/^(p|q|pid)$/.test(option)) return namedBy(world, value);
  if (/^(g|s|sid)$/.test(option)) return namedBy(world, value, "group");
  if (option !== "ppid") return world.ancestry;
  return world.ancestry.filter((child) =>
    namedBy(world, value).some((each) => each === parentOf(world, child)),
  );
}

function cell(world: World, ancestor: Ancestor, column: string): string {
  if (/^(pid|tgid|pgid|pgrp|sid|sess)$/.test(column)) return markOf(world, ancestor);
  if (column === "ppid") return markOf(world, parentOf(world, ancestor));
  if (/^(args|cmd|command)$/.test(column)) return ancestor.commandLine.replaceAll("\n", " ");
  if (/^(comm|ucmd|ucomm|fname)$/.test(column)) return ancestor.name;
  return column === "user" ? (ancestor.users[0] ?? UNKNOWN) : UNKNOWN;
}
