import { homedir } from "node:os";
import { relative } from "node:path";
import type { Run, Runner, View } from "@shonin/host/run/types";
import type { Mirror } from "../git/mirror.ts";

export type Surroundings = { home: string; tools: string; mirror: Mirror };

/** Runs commands that see their own folder and nothing else of shonin's, and cannot write to the user's checkout. */
export function isolate({ run }: Runner, { home, tools, mirror }: Surroundings): Run {
  const { objectsFolder, localFolder } = mirror;
  // A repository of dot files is the user's whole home, where agents and package managers must write.
  const checkout =
    localFolder !== null && relative(localFolder, homedir()).startsWith("..") ? [localFolder] : [];
  return (command, limits) => {
    // A command may give up its own folder, as a planning agent does.
    const givenUp = command.view?.readOnly.filter((path) => path === command.cwd) ?? [];
    const view: View = {
      hidden: [home],
      readOnly: [...checkout, objectsFolder, tools, ...givenUp],
      writable: givenUp.length > 0 ? [] : [command.cwd],
    };
    return run({ ...command, view }, limits);
  };
}
