import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { expandHome, isWithin } from "./paths.ts";
import { ownFolders, type Surroundings, secretPlaces, TEMPORARY, userHome } from "./view.ts";

const READ_ONLY = /read-only file ?system|\bEROFS\b/i;
const MISSING =
  /no such file|\bENOENT\b|not found|not exist|cannot (find|open|read)|could not (find|open|read)/i;
const PATH = /(?<![\w.:/~-])~?\/[^\s'"`‘’:,;()<>[\]]+/g;
const MAX_LINE = 2000;

/** What tools say when their credentials are gone, without naming the place. */
const SYMPTOMS: [RegExp, string][] = [
  [/Permission denied \(publickey|Host key verification failed/, "~/.ssh"],
  [/could not read (Username|Password) for/, "~/.git-credentials"],
  [/could not read (Username|Password) for|gh auth login/, "~/.config/gh"],
  [/could not read (Username|Password) for|401 (Client Error|Unauthorized)/, "~/.netrc"],
  [/Unable to locate credentials|Could not load credentials|config profile .* could not be found/, "~/.aws"],
  [/gpg failed to sign|gpg: decryption failed/, "~/.gnupg"],
  [/password store is empty|is not in the password store/, "~/.password-store"],
  [/apiKeyHelper/, "~/.password-store"],
  [/apiKeyHelper/, "~/.config/op"],
  [/default credentials|gcloud auth/i, "~/.config/gcloud"],
  [/\baz login\b/, "~/.azure"],
  [/pull access denied|no basic auth credentials/, "~/.docker/config.json"],
];

/** If a failed command's output shows that it ran into its view: the path, and the `access` that opens it. */
export function explainRefusal(output: string, surroundings: Surroundings): string | null {
  const home = userHome(surroundings);
  const { read = [], write = [] } = surroundings.settings.access;
  const granted = [...read, ...write].map((path) => expandHome(path, home));
  const own = ownFolders(surroundings);
  const shorten = (path: string): string => (isWithin(path, home) ? `~${path.slice(home.length)}` : path);
  const lines = output.split("\n").map((line) => line.slice(0, MAX_LINE));
  const pathsOn = (sign: RegExp): string[] =>
    lines
      .flatMap((line) => (sign.test(line) && line.match(PATH)) || [])
      .map((path) => expandHome(path.replace(/\.$/, ""), home))
      .filter((path) => !own.some((folder) => isWithin(path, folder)));

  // A line may start with the program or the script that complains.
  const written = pathsOn(READ_ONLY).findLast((path) => !/\/s?bin\/(ba|da|z)?sh$/.test(path));
  if (written) {
    const folder = existsSync(written) ? written : folderToOpen(written, home);
    return `Isolation keeps ${shorten(written)} read-only. To allow it, set ${setting("write", shorten(folder))}.`;
  }

  const symptoms = SYMPTOMS.flatMap(([sign, path]) => (sign.test(output) ? expandHome(path, home) : []));
  const places = secretPlaces(surroundings, {});
  const wanted = [...new Set([...symptoms, ...pathsOn(MISSING)])].find(
    (path) =>
      [...places, ...TEMPORARY].some((place) => isWithin(path, place)) &&
      !granted.some((place) => isWithin(path, place) && !isWithin(home, place)) &&
      existsSync(path),
  );
  if (!wanted) return null;
  return `Isolation hides ${shorten(wanted)}. If that is the cause, set ${setting("read", shorten(wanted))}.`;
}

/** A path to write is made as a folder, so a new file needs the folder that holds it. */
function folderToOpen(path: string, home: string): string {
  const parent = dirname(path);
  if (!existsSync(parent)) return folderToOpen(parent, home);
  const isFile = /[^/]\.\w+$/.test(path);
  return isFile || (parent !== home && parent !== "/") ? parent : path;
}

function setting(kind: "read" | "write", path: string): string {
  return `\`access = { ${kind} = [${JSON.stringify(path)}] }\``;
}
