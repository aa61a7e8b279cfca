const absolutePath = /(?<![\w.~-])\/[^\s"'`:;,()<>|&]+/g;
/** A worker's folders, on whichever machine. */
const workerFolder = /\/(tasks\/[a-z0-9]+\/(agent|check)|checks\/[0-9a-f]{16}-[\w-]+\/check)(\/|$)/;

/** Leaves the last part of each path, which names the file. Any other path may be a route, as in "GET /home/feed". */
export function hideLocalPaths(text: string, localFolders: string[]): string {
  return text.replace(absolutePath, (given) => {
    const path = given.replace(/^\/+/, "/");
    const isLocal = localFolders.some(
      (folder) => path.startsWith(`${folder}/`) || path.replace(/\.$/, "") === folder,
    );
    if (!isLocal && !workerFolder.test(path)) return given;
    const parts = path.split("/").filter(Boolean);
    return parts.length > 2 ? `…/${parts.at(-1)}` : "…";
  });
}

export function hideCredentials(text: string): string {
  return text.replace(/:\/\/[^\s/]+@/g, "://(hidden)@");
}

/** A command keeps its paths, because it is the claim itself and a reader must be able to run it. */
export function withoutPrivateText<Value>(localFolders: string[], value: Value): Value {
  const hide = (key: string, text: unknown): unknown => {
    if (typeof text !== "string") return text;
    return hideCredentials(key === "command" ? text : hideLocalPaths(text, localFolders));
  };
  return JSON.parse(JSON.stringify(value, hide));
}
