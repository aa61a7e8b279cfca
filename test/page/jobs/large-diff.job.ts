import { expect, onTestFinished, test } from "vitest";
import { standInBin } from "../../support/agents.ts";
import { launchBrowser, openPage } from "../../support/browser.ts";
import { startInstall } from "../../support/daemon.ts";
import { submit } from "../../support/scenario.ts";

const SOURCES = 999;

const source = (number) =>
  Array.from(
    { length: 100 },
    (_, line) => `export const v${line} = ${line % 20 === 9 ? "before" : "same"}(${number});\n`,
  ).join("");

test("a large change", async ({ task: { meta } }) => {
  const install = await startInstall({ agent: standInBin });
  onTestFinished(() => install.stop());
  const sources = Array.from({ length: SOURCES }, (_, number) => [
    `src/part${number % 40}/file${number}.js`,
    source(number),
  ]);
  const files = {
    ...Object.fromEntries(sources),
    ".stand-in.sh": "perl -pi -e s/before/after/ src/*/*.js\nhead -c 25000000 /dev/urandom > video.bin\n",
    "shonin.toml": 'test = "true"\nbaseline = false\n',
  };
  const task = await submit(install, [], { files });
  expect((await task.run()).commit).not.toBeNull();

  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page, errors } = await openPage(browser, install);
  await page.goto(`/tasks/${task.id}?tab=changes`);
  meta.loadMs = await page.evaluate(shownAt, ".diff-code-insert .token");
  meta.wholeMs = await page.evaluate(shownAt, `.review-file:nth-child(${SOURCES + 1})`);
  meta.files = await page.locator("nav li > button").count();
  expect(meta.files).toBe(SOURCES + 1);

  const clickedAt = await page.locator('nav button[title="video.bin"]').evaluate((button) => {
    button.click();
    return performance.now();
  });
  meta.lastMs = (await page.evaluate(shownAt, ".review-file:last-child > p:not([aria-busy])")) - clickedAt;
  expect(await page.locator(".review-file").last().innerText()).toContain("25,000,000 bytes");
  meta.bytes = await page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .filter(({ name }) => name.includes("/v1/"))
      .reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0),
  );
  expect(errors).toEqual([]);
});

/** Runs in the page, and gives the time of the frame after the one that drew it. */
async function shownAt(selector) {
  while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return performance.now();
}
