import { join } from "node:path";
import { afterAll, beforeAll, test } from "vitest";
import { claudeBin } from "../../support/agents.ts";
import { desktop, launchBrowser, phone } from "../../support/browser.ts";
import { createViewer, screens } from "../screens.ts";
import { seed } from "../seed.ts";

const { out, only } = JSON.parse(process.env.SHONIN_SCREENSHOTS);
const isNamed = (screen, name) => screen.name === name || screen.name.startsWith(`${name}-`);
const unknown = only.find((name) => !screens.some((screen) => isNamed(screen, name)));
if (unknown !== undefined)
  throw new Error(`Expected one of ${screens.map(({ name }) => name).join(", ")}; got "${unknown}".`);
const wanted = screens.filter((screen) => only.length === 0 || only.some((name) => isNamed(screen, name)));

let browser;
let seeded;
let show;
beforeAll(async () => {
  browser = await launchBrowser();
  seeded = await seed({ agent: claudeBin });
  show = createViewer(browser, seeded);
});
afterAll(async () => {
  await browser?.close();
  await seeded?.install.stop();
  if (seeded) console.log(`The pictures are in ${out}`);
});

test.each(wanted)("$name", async (screen) => {
  const { page, untilStill } = await show(screen);
  for (const viewport of [desktop, phone]) {
    await page.setViewportSize(viewport);
    await untilStill();
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      const path = join(out, `${screen.name}-${viewport.width}-${colorScheme}.png`);
      await page.screenshot({ path, fullPage: true, animations: "disabled" });
    }
  }
});
