import { expect, onTestFinished, test } from "vitest";
import { standInBin } from "../../support/agents.ts";
import { launchBrowser, openPage } from "../../support/browser.ts";
import { startInstall } from "../../support/daemon.ts";
import { submit } from "../../support/scenario.ts";

const EVENTS = 50_000;
const FRAMES = 300;

test("a long transcript", async ({ task: { meta } }) => {
  const install = await startInstall({ agent: standInBin });
  onTestFinished(() => install.stop());
  const files = {
    ".stand-in.sh": `seq -f 'Read line %.0f of the **changelog**, and found no date in it.' ${EVENTS}\ndate > read\n`,
    "shonin.toml": 'test = "true"\nbaseline = false\n',
  };
  const task = await submit(install, [], { files });
  expect((await task.run()).state).toBe("done");
  meta.events = (await task.events()).length;
  expect(meta.events).toBeGreaterThan(EVENTS);

  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page, errors } = await openPage(browser, install);
  await page.goto(`/tasks/${task.id}?tab=transcript`);
  // The agent's summary, above the tabs, ends with the same line.
  const last = page.getByRole("tabpanel").getByText(`Read line ${EVENTS} of`);
  await last.waitFor({ timeout: 120_000 });
  meta.loadMs = await page.evaluate(() => performance.now());
  meta.frameMs = await last.evaluate(scrollUp, FRAMES);
  // Frames are cheap if nothing moved.
  expect(await last.count()).toBe(0);
  expect(errors).toEqual([]);
});

/** Runs in the page. 120 pixels in each frame is a hard flick. */
async function scrollUp(row, frames) {
  let scroller = row;
  const scrolls = (element) =>
    /auto|scroll/.test(getComputedStyle(element).overflowY) && element.scrollHeight > element.clientHeight;
  while (scroller.parentElement && !scrolls(scroller)) scroller = scroller.parentElement;
  const times = [];
  for (let last = await new Promise(requestAnimationFrame); times.length < frames; ) {
    scroller.scrollTop -= 120;
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return times;
}
