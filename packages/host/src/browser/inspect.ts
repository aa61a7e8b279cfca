import type { Page } from "playwright-core";
import { z } from "zod";
import { type Defect, defectSchema } from "./defect.ts";
import { type Finding, groupDefects } from "./group.ts";
import { checkCollapsed } from "./in-page/collapsed.ts";
import { describeFlaws } from "./in-page/describe.ts";
import { checkImages } from "./in-page/images.ts";
import { checkPresence } from "./in-page/presence.ts";
import { checkSideways } from "./in-page/sideways.ts";
import { readSight } from "./in-page/sight.ts";
import { checkSpilled } from "./in-page/spilled.ts";
import { readTexts } from "./in-page/texts.ts";
import { readTree } from "./in-page/tree.ts";

const checks = [checkPresence, checkCollapsed, checkImages, checkSideways, checkSpilled];

/** The layout findings of a page that is open, as it is now. */
export async function inspectLayout(page: Page): Promise<Omit<Finding, "boxes">[]> {
  const findings = groupDefects(await findDefects(page), page.url());
  return findings.map(({ kind, message, element }) => ({ kind, message, element }));
}

/**
 * The functions of in-page/ travel as source text, which no CSP refuses. So each must stand alone:
 * it may import types, and use nothing else from outside its own body. tsx wraps functions in `__name`.
 */
export async function findDefects(page: Page): Promise<Defect[]> {
  const defects = await page.evaluate(`(async () => {
    const __name = (named) => named;
    const tree = (${readTree})();
    const sight = (${readSight})(tree);
    const view = { ...tree, ...sight, texts: (${readTexts})(tree, sight) };
    const flaws = await Promise.all([${checks.join(",")}].map((check) => check(view)));
    return JSON.stringify((${describeFlaws})(view, flaws.flatMap((some) => some.slice(0, 2000))));
  })()`);
  return z.array(defectSchema).parse(JSON.parse(String(defects)));
}
