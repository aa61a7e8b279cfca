import { existsSync, mkdirSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { isAbsolute, join } from "node:path";
import type { Settings } from "@shonin/core/project/settings";
import { shoninHome } from "@shonin/host/home";
import type { Command, View } from "@shonin/host/run/types";
import { visibleFolderIn } from "../../worker-disk.ts";
import { openCaches } from "./caches.ts";
import { credentialStores } from "./credentials.ts";
import { loginStores, openLogin } from "./logins.ts";
import { expandHome, followLinks, isWithin, locate, makeFolder, pathsIn, type Variables } from "./paths.ts";

export type Surroundings = {
  /** shonin's own. */
  home: string;
  /** The daemon's environment. */
  env: Variables;
  /** What every command reads, wherever it is: shonin's tools, the repository's objects, the user's checkout. */
  needed: string[];
  /** The accounts' logins. */
  logins: string[];
  settings: Pick<Settings, "access" | "agent" | "agentCommand"> &
    Partial<Pick<Settings, "setup" | "build" | "test">>;
  /** Commands do not run as the daemon's user, and `env` is then theirs. */
  isOtherUser?: boolean;
};

export type Role = "agent" | "project";

/** A command has its own in place of each. */
export const TEMPORARY = ["/tmp", "/var/tmp"];

/** What stands in for those, for the commands that run in `folder`. */
export function temporaryOf(folder: string): string {
  return `${folder}.tmp`;
}

/** What a command may see and write. `made` lists what was made for that, in the home and beside its folder. */
export function viewFor(
  command: Command,
  surroundings: Surroundings,
  role: Role,
): { view: View; made: string[] } {
  const { cwd, env } = command;
  const { needed, settings } = surroundings;
  const home = env.HOME && isAbsolute(env.HOME) ? env.HOME : userHome(surroundings);
  const own = ownFolders(surroundings);
  const isOwn = (path: string): boolean => own.some((folder) => isWithin(path, folder));
  const real = (paths: string[]): string[] => [...new Set(paths)].filter(existsSync).map(followLinks);
  const outside = (paths: string[]): string[] => real(paths).filter((path) => !isOwn(path));

  const granted = grantsOf(surroundings, isOwn);
  const openings = [openCaches(home, env), ...(role === "agent" ? [openLogin(settings, home, env)] : [])];
  const temporary = temporaryOf(cwd);
  const made = [...openings.flatMap((each) => each.made), ...granted.write.flatMap(makeFolder)];
  mkdirSync(temporary, { recursive: true });

  const opened = outside(openings.flatMap((each) => each.writable));
  const isOpen = (path: string): boolean => opened.some((folder) => isWithin(path, folder));
  // A program that a step could replace would be run by the user, or by the daemon, with no isolation.
  const programs = real([env, surroundings.env].flatMap((each) => pathsIn(each, /^PATH$/))).filter(isOpen);
  const hidden = [...own, ...real(secretPlaces(surroundings, env))];
  const named = outside(namedInTemporary(command, needed)).filter((path) => !hidden.includes(path));
  // A command may give up its own folder, as a planning agent does.
  const asked = command.view?.readOnly ?? [];
  const isReading = asked.includes(cwd);
  const view: View = {
    hidden: [...hidden, "/dev/shm"],
    replaced: TEMPORARY.map((path) => ({ path, by: temporary })),
    readOnly: [
      ...["/", ...needed, ...named, ...programs, ...asked],
      ...outside(openings.flatMap((each) => each.readOnly)),
      ...granted.read.filter((path) => !opened.includes(path)),
    ],
    writable: [
      ...opened.filter((path) => !programs.includes(path)),
      ...granted.write,
      ...(isReading ? [] : [cwd]),
    ],
  };
  return { view, made: [...made.filter((path) => isWithin(path, userHome(surroundings))), temporary] };
}

/** The credentials and logins that are out of a command's view, unless it is given them. */
export function secretPlaces(surroundings: Surroundings, given: Variables): string[] {
  const { env, logins } = surroundings;
  const home = userHome(surroundings);
  // ssh goes by the account's home, whatever HOME says.
  const homes = [...new Set([home, ...(surroundings.isOtherUser ? [] : accountHome())])];
  return [
    ...homes.flatMap((each) => [...credentialStores(each, env, given), ...loginStores(each, env)]),
    ...logins,
    ...runtimeFolders(env),
  ].filter((path) => !isWithin(home, path));
}

/** This daemon's state and folders, the usual place of the CLI's saved login, and the variables of the systemd units. */
export function ownFolders(surroundings: Surroundings): string[] {
  const { home, env } = surroundings;
  const usual = shoninHome({ ...env, SHONIN_HOME: undefined });
  return [
    home,
    usual,
    visibleFolderIn(userHome(surroundings)),
    locate("~/.config/shonin", userHome(surroundings), env),
  ].map(followLinks);
}

export function userHome({ env }: Surroundings): string {
  return env.HOME || homedir();
}

/** The keys in `~/.ssh` are often locked, so its agent goes with it. */
export function sshAgentFor(surroundings: Surroundings): string | undefined {
  const { read = [], write = [] } = surroundings.settings.access;
  const home = userHome(surroundings);
  const socket = surroundings.env.SSH_AUTH_SOCK;
  const paths = [...read, ...write].map((path) => expandHome(path, home));
  return paths.some((path) => path === join(home, ".ssh") || path === socket) ? socket : undefined;
}

function grantsOf(
  surroundings: Surroundings,
  isOwn: (path: string) => boolean,
): Record<"read" | "write", string[]> {
  const { read = [], write = [] } = surroundings.settings.access;
  const resolve = (given: string): string => {
    const path = followLinks(expandHome(given, userHome(surroundings)));
    if (!isOwn(path)) return path;
    throw new Error(`\`access\` cannot open shonin's own files; got "${given}". Take it out of the setting.`);
  };
  const socket = sshAgentFor(surroundings);
  return { read: [...read, ...(socket ? [socket] : [])].map(resolve), write: write.map(resolve) };
}

/** Toolchains and homes can be in a temporary folder. What holds a path that the command is given stays readable. */
function namedInTemporary({ argv, env }: Command, needed: string[]): string[] {
  const given = [...argv.map((word) => word.replace(/^--[\w-]+=/, "")), ...pathsIn(env, /./)];
  const paths = [
    ...given,
    ...needed,
    ...argv.filter((word) => isAbsolute(word) && existsSync(word)).map(followLinks),
  ];
  return paths.flatMap((path) => /^\/(?:tmp|var\/tmp|run\/user\/\d+)\/[^/]+/.exec(path)?.[0] ?? []);
}

/** They hold the sockets of the keyring, of the SSH and GPG agents, and of the user's systemd. */
function runtimeFolders(env: Variables): string[] {
  return [`/run/user/${process.getuid?.()}`, ...pathsIn(env, /^XDG_RUNTIME_DIR$/)].filter(
    (path) => !TEMPORARY.includes(path),
  );
}

function accountHome(): string[] {
  try {
    return [userInfo().homedir];
  } catch {
    // A container may run under a number that has no account.
    return [];
  }
}
