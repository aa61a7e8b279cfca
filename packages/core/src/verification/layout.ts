import type { Finding } from "../api/evidence.ts";
import type { LayoutFinding, Preview } from "../api/preview.ts";

/** A model pays for each picture, and takes only so many. */
const mostPictures = 4;

/** What a look adds to a task's findings. A gate that could not look stays shut. */
export function previewFindings({ problem, findings }: Preview, isGated: boolean): Finding[] {
  const rest = { tests: [], hunks: [], accepted: null };
  if (problem !== null) return isGated ? [{ kind: "not_looked_at", message: problem, ...rest }] : [];
  // One defect is one finding, however many viewports show it.
  const merged = new Map<string, LayoutFinding>();
  for (const finding of findings) {
    const key = [
      finding.kind,
      finding.path,
      finding.element,
      finding.kind === "page_error" && finding.message,
    ].join("\n");
    const first = merged.get(key);
    merged.set(key, first ? { ...first, viewport: `${first.viewport} and ${finding.viewport}` } : finding);
  }
  return [...merged.values()].map((finding) => ({ kind: finding.kind, message: placed(finding), ...rest }));
}

/** What the agent is told of a look, and the ids of the pictures that go with it. */
export function briefOnLayout({ problem, findings, shots }: Preview): { text: string; pictures: string[] } {
  if (problem !== null) return { text: `The server could not look at your change. ${problem}`, pictures: [] };
  const shown = shots
    .filter((shot) => findings.some(({ path, viewport }) => path === shot.path && viewport === shot.viewport))
    .slice(0, mostPictures);
  const lines = [
    "The server opened your change in a browser. Fix these, or say why one is deliberate:",
    ...findings.map((finding, index) => `${index + 1}. ${finding.kind}: ${placed(finding)}`),
    `They are outlined in the pictures of ${shown.map(({ path, viewport }) => `${path} at ${viewport}`).join(", then ")}.`,
  ];
  return { text: lines.join("\n"), pictures: shown.map(({ after }) => after) };
}

function placed({ path, viewport, message }: LayoutFinding): string {
  return `${path} at ${viewport}: ${message}`;
}
