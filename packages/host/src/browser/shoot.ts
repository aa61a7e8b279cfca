import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { ShotReport } from "@shonin/core/api/preview";
import { type CaptureOptions, capture, type Viewport } from "./capture.ts";
import { difference } from "./difference.ts";
import { groupDefects } from "./group.ts";
import { withBrowser } from "./launch.ts";
import { newDefects } from "./novelty.ts";
import { outline } from "./outline.ts";
import { pathOf, type ShotRecord, stemFor, writeRecord } from "./record.ts";

export type ShootOptions = CaptureOptions & {
  viewports: Viewport[];
  /** An absolute path. */
  out: string;
  against: { folder: string; record: ShotRecord } | null;
};

const maxFindings = { picture: 15, total: 60 };

/** Pictures and checks each URL at each viewport. A finding's number in a picture is its place in the report. */
export async function shoot(
  urls: URL[],
  options: ShootOptions,
): Promise<{ report: ShotReport; leftOut: number }> {
  const { viewports, out, against, onlyOrigin } = options;
  const report: ShotReport = { shots: [], findings: [] };
  const record: ShotRecord = [];
  let leftOut = 0;
  await mkdir(out, { recursive: true });

  await withBrowser(onlyOrigin ? urls : null, async (browser) => {
    for (const [url, size] of urls.flatMap((one) => viewports.map((each) => [one, each] as const))) {
      const { picture, defects } = await capture(browser, url, size, options);
      const place = { path: pathOf(url), viewport: `${size.width}x${size.height}` };
      const stem = stemFor(place.path, place.viewport);
      const earlier = against?.record.find(({ path, viewport }) => stemFor(path, viewport) === stem);

      const all = groupDefects(newDefects(defects, earlier?.defects ?? []), url.href);
      const kept = all.slice(0, Math.min(maxFindings.picture, maxFindings.total - report.findings.length));
      const marks = kept.map(({ boxes }, index) => ({ number: report.findings.length + index + 1, boxes }));
      leftOut += all.length - kept.length;
      report.findings.push(
        ...kept.map(({ kind, message, element }) => ({ kind, message, element, ...place })),
      );
      record.push({ ...place, defects });

      // Read first, since the two folders may be one.
      const before = against && earlier && (await readFile(join(against.folder, `${stem}.plain.png`)));
      await save(`${stem}.plain.png`, picture);
      const file = await save(`${stem}.png`, outline(picture, marks));
      const change = before && difference(before, picture);
      report.shots.push({
        ...place,
        file,
        before: before ? await save(`${stem}.before.png`, before) : null,
        difference: change ? await save(`${stem}.difference.png`, change.picture) : null,
        changedPixels: change?.changedPixels ?? null,
      });
    }
  });
  await writeRecord(out, record);
  return { report, leftOut };

  async function save(name: string, picture: Buffer): Promise<string> {
    await writeFile(join(out, name), picture);
    return join(out, name);
  }
}
