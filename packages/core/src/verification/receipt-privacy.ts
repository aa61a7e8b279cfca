// Only these roots: any leading "/" would also take the route out of a test named "GET /users/1".
const localPath =
  /(?<![\w.~-])\/(?:home|Users|root|tmp|private|var|mnt|media|Volumes|srv|opt)\/[^\s"'`:;,()<>|&]+/g;

/** Leaves the last part of each path, which names the file. */
export function hideLocalPaths(text: string): string {
  return text.replace(localPath, (path) => {
    const parts = path.split("/").filter(Boolean);
    return parts.length > 2 ? `…/${parts.at(-1)}` : "…";
  });
}

export function hideCredentials(text: string): string {
  return text.replace(/:\/\/[^\s/]+@/g, "://(hidden)@");
}
