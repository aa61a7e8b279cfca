/** The agent CLIs that `npm run probes` last ran against. */
export const lastProbedVersions = { claude: "2.1.358" };

/** False for an agent that has no probes, and for a `version` that holds no version number. */
export function isNewerThanProbed(agent: string, version: string): boolean {
  const probed = new Map(Object.entries(lastProbedVersions)).get(agent);
  const installed = /\d+(?:\.\d+)+/.exec(version)?.[0];
  if (!probed || !installed) return false;
  const known = probed.split(".").map(Number);
  const differences = installed.split(".").map((part, index) => Number(part) - (known[index] ?? 0));
  return (differences.find((difference) => difference !== 0) ?? 0) > 0;
}
