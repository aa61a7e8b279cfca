import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { GitError } from "./errors.ts";
import type { Folder } from "./git-dir.ts";
import { lfsStore } from "./lfs.ts";
import { joinPaths, splitPaths, toText } from "./paths.ts";
import { userEnvironment } from "./remote.ts";
import { git, type Place, tryGit } from "./run.ts";
import type { UserGit } from "./user-git.ts";

// The server's git directories configure no filter. One is lent to a single command, for the files that need it.

export type Setting = [key: string, value: string];

const COMMAND_KEY = /^filter\.(.+)\.(clean|smudge|process)$/;
// What the server's git sets for itself, and a filter must have as the user does.
const SERVER_VARIABLES = [
  ...["HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"],
  ...[
    "GIT_ATTR_NOSYSTEM",
    "GIT_CONFIG_PARAMETERS",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
  ],
];

/** The text of every attributes file of `tree`, and of the user's. */
export async function readAttributes(place: Place, tree: string, { rules }: UserGit): Promise<string> {
  const { stdout } = await tryGit(place, ["grep", "-ah", "-e", ".", tree, "--", ":(glob)**/.gitattributes"]);
  return [stdout.toString(), rules.globalAttributes, rules.attributes].join("\n").trim();
}

export function filtersNamedIn(attributes: string): Set<string> {
  return new Set(attributes.replace(/^\s*#.*/gm, "").match(/(?<=\sfilter=)\S+/g));
}

/** The filter of each path that has one, by the attributes files in the index or in the folder. */
export async function filtersOf(
  place: Place,
  paths: string[],
  source: "index" | "folder",
): Promise<Map<string, string>> {
  const args = ["check-attr", ...(source === "index" ? ["--cached"] : []), "-z", "--stdin", "filter"];
  const fields = splitPaths(await git(place, args, joinPaths(paths)));
  const filters = new Map<string, string>();
  for (let position = 0; position < fields.length; position += 3) {
    const [path = "", , name = ""] = fields.slice(position, position + 3);
    if (!["unspecified", "unset", "set"].includes(name)) filters.set(path, toText(name));
  }
  return filters;
}

export function hasFilter(user: UserGit, name: string): boolean {
  return commandsOf(user).some((command) => command.name === name);
}

/** `place`, with the user's filter of that name. Git passes over a failure of one that is not `required`. */
export async function withFilter(
  place: Folder & Place,
  user: UserGit,
  name: string,
  { required }: { required: boolean },
): Promise<Place> {
  // git-lfs takes a file's size from the folder that it runs in, and would cut the content short by it.
  const empty = join(lfsStore(place.mirror), "empty");
  await mkdir(empty, { recursive: true });
  const prelude =
    name === "lfs"
      ? `${enter(empty, place.mirror)} export GIT_CONFIG_PARAMETERS=${quote(quote(`lfs.storage=${lfsStore(place.mirror)}`))};`
      : enter(user.repo?.folder ?? empty, user.repo?.gitDir ?? place.mirror);
  const commands = commandsOf(user).filter((command) => command.name === name);
  const cleans = commands.some(({ kind }) => kind !== "smudge");
  const config: Setting[] = [
    ...commands.map((command) => toSetting(command, prelude)),
    [`filter.${name}.required`, String(required && cleans)],
  ];
  const env = Object.entries(userEnvironment(place.gitDir)).filter(([key]) => !key.startsWith("GIT_CONFIG_"));
  return { ...place, config, extraEnv: Object.fromEntries(env) };
}

/** The user's filters, for the `.git` that an agent or a test uses. There, git-lfs has a store of its own. */
export function filterSettings(user: UserGit): Setting[] {
  const prelude = user.repo ? enter(user.repo.folder, user.repo.gitDir) : "";
  return commandsOf(user).map((command) => toSetting(command, command.name === "lfs" ? "" : prelude));
}

export function filterFailure(path: string, name: string, cause: string): GitError {
  return new GitError(
    `${toText(path)} cannot be committed without the git filter "${name}", which ${cause}\n${filterFix(name)}, then reply to the task.`,
  );
}

export function filterFix(name: string): string {
  if (name === "lfs") return 'Install Git LFS, and run "git lfs install" as the user who runs shonin';
  if (name.startsWith("git-crypt"))
    return "Install git-crypt, and run \"git-crypt unlock\" in the project's folder on the worker's machine";
  return `Make filter.${name}.clean work in the git configuration of the project's folder, or of the user who runs shonin`;
}

type Command = { name: string; kind: string; text: string };

function commandsOf({ config }: UserGit): Command[] {
  return [...config].flatMap(([key, text]) => {
    const [, name, kind] = COMMAND_KEY.exec(key) ?? [];
    return name && kind && text ? { name, kind, text } : [];
  });
}

function toSetting({ name, kind, text }: Command, prelude: string): Setting {
  // Git expands % in the commands that it runs for each file.
  return [`filter.${name}.${kind}`, `${kind === "process" ? prelude : prelude.replaceAll("%", "%%")}${text}`];
}

/** Shell that moves a filter to the user's checkout: its keys are there, and a script that it names is theirs. */
function enter(folder: string, gitDir: string): string {
  const variables = SERVER_VARIABLES.map((name) => {
    const value = userEnvironment(gitDir)[name];
    return value === undefined ? `unset ${name};` : `export ${name}=${quote(value)};`;
  });
  return `cd ${quote(folder)} || exit; export GIT_DIR=${quote(gitDir)}; ${variables.join(" ")} `;
}

function quote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
