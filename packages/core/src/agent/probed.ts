/** The agent CLIs that `npm run probes` last ran against. */
export const lastProbedVersions = { claude: "2.1.358" };

/** False for an agent that has no probes, and for a `version` that holds no version number. */
export function isNewerThanProbed(agent: string, version: string): boolean {
  const probed = new Map(Object.entries(lastProbedVersions)).get(agent);
  return probed !== undefined && compareVersions(version, probed) > 0;
}

/** Negative if `version` is the older, and 0 if it holds no version number. */
export function compareVersions(version: string, other: string): number {
  const parts = /\d+(?:\.\d+)+/.exec(version)?.[0].split(".") ?? [];
  const known = other.split(".").map(Number);
  return (
    parts.map((part, index) => Number(part) - (known[index] ?? 0)).find((difference) => difference !== 0) ?? 0
  );
}
