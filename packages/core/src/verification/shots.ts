import type { LayoutFinding, Preview, Shot } from "../api/preview.ts";

export type NumberedFinding = LayoutFinding & { number: number };
export type Picture = { side: "before" | "after" | "difference"; artifact: string };

/** A shot of a page that the base could not show has only its `after`. */
export function picturesOf(shot: Shot): Picture[] {
  return (["before", "after", "difference"] as const).flatMap((side) => {
    const artifact = shot[side];
    return artifact === null ? [] : [{ side, artifact }];
  });
}

/** Each has the number of its outline, which counts through all of a look's pictures. */
export function findingsIn({ findings }: Preview, shot: Shot): NumberedFinding[] {
  return findings
    .map((finding, index) => ({ ...finding, number: index + 1 }))
    .filter(({ path, viewport }) => path === shot.path && viewport === shot.viewport);
}

export function describeChange({ changedPixels }: Shot): string {
  if (changedPixels === null) return "not compared with the base";
  if (changedPixels === 0) return "no pixel changed";
  return `${changedPixels.toLocaleString("en")} ${changedPixels === 1 ? "pixel" : "pixels"} changed`;
}
