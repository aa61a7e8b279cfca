import { readdirSync } from "node:fs";
import { inspectLayout } from "@shonin/host/browser/inspect";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { axeViolations, desktop, greensIn, launchBrowser, openPage, phone } from "../support/browser.ts";
import { canIsolate, needs } from "../support/needs.ts";
import { createViewer, screens } from "./screens.ts";
import { seed } from "./seed.ts";

/** The transcript draws only the rows that are in view. */
const tall = { width: 1440, height: 2400 };
const colourRules = ["color-contrast", "link-in-text-block"];
const claims = /\bpassed\b|exit(ed| code)|[✓✔☑✅]/i;
/** What a screen must show, by its name. */
const texts = {
  "layout-parked": /pixels changed/,
  "layout-project": /node serve\.js/,
  "verified-transcript": /pkill -f/,
  "verified-changes": /test\/compound\.test\.js/,
  "out-of-memory-tests": /500 MB/,
  evidence: /Existing tests were changed/,
  "new-task-viewer": /Starting a task needs the member role/,
  stalled: /shonin checkout \w+/,
  queued: /Cost\s+not reported yet/,
  budget: /\$2\b.*Raise the budget to \$7/s,
  implementing: /crash\.log.*queued for its next/s,
  answered: /inherited keys/,
  paused: /Paused by admin\s+[\d:]+\s+Parked: paused/,
  "verified-conflict": /Conflicts with main.*In the agent's words.*drops the support/s,
};

describe.skipIf(!needs("chromium") || !canIsolate())("with a task in every state", () => {
  let browser;
  let seeded;
  let visit;
  const judgedColours = new Set();
  beforeAll(async () => {
    browser = await launchBrowser();
    seeded = await seed();
    visit = createViewer(browser, seeded);
  }, 300_000);
  afterAll(async () => {
    await browser?.close();
    await seeded?.install.stop();
  });

  // Those that need a page load come last, so that the others need only one.
  const needsLoad = ({ before, leavesDraft }) => Number(Boolean(before || leavesDraft));
  test.each(screens.toSorted((a, b) => needsLoad(a) - needsLoad(b)))(
    "$name is accessible, is well laid out, logs no error, and claims no more than was seen",
    async (screen) => {
      const { page, errors, untilStill } = await visit({
        ...screen,
        viewport: screen.name.endsWith("-transcript") ? tall : desktop,
      });
      if (screen.name in texts)
        expect.soft(await page.locator("body").innerText()).toMatch(texts[screen.name]);
      const rules = Object.fromEntries(colourRules.map((id) => [id, { enabled: false }]));
      expect.soft(await axeViolations(page, { rules })).toEqual([]);
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        // These rules are slow, and most screens have only colours that an earlier one had.
        const known = judgedColours.size;
        for (const colours of await textColours(page)) judgedColours.add(colours);
        if (judgedColours.size > known)
          expect.soft(await axeViolations(page, { runOnly: colourRules }), colorScheme).toEqual([]);
        if (screen.isUnverified) await expectNoClaim(page.locator("body"));
      }
      for (const viewport of [desktop, phone]) {
        if (page.viewportSize().height !== viewport.height)
          await page.setViewportSize(viewport).then(untilStill);
        expect.soft(await inspectLayout(page), `at ${viewport.width} px`).toEqual([]);
      }
      expect(errors).toEqual([]);
    },
  );

  test("the three kinds of verification differ, in the inbox and on their own screens", async () => {
    const { page } = await visit({ path: "/" });
    const row = (name) =>
      page.getByRole("listitem").filter({ has: page.locator(`a[href*="${seeded.tasks[name].id}"]`) });
    expect(await row("verified").innerText()).toContain("✓ verified");
    expect(await greensIn(row("verified"))).not.toEqual([]);
    for (const name of ["self-checked", "unknown"]) {
      expect(await row(name).innerText()).toContain(name);
      await expectNoClaim(row(name));
    }

    const sentences = {
      verified: "passed with exit code 0",
      "self-checked": "only the agent looked over this work",
      unknown: "does not say how this work was checked",
    };
    for (const [name, sentence] of Object.entries(sentences)) {
      await visit({ path: `/tasks/${seeded.tasks[name].id}` });
      expect(await page.locator("body").innerText()).toContain(sentence);
    }
  });

  test("before and after load, for the latest look and for the one that the agent was shown", async () => {
    const { page, untilStill } = await visit(screens.find(({ name }) => name === "layout-fixed-screenshots"));
    const panel = page.getByRole("tabpanel");
    const pictures = (name) =>
      panel.getByRole("img", { name }).evaluateAll((all) =>
        Promise.all(
          all.map(async (image) => {
            await image.decode();
            const canvas = Object.assign(document.createElement("canvas"), { width: 200, height: 200 });
            canvas.getContext("2d").drawImage(image, 0, 0, 200, 200);
            return [image.naturalWidth, canvas.toDataURL()];
          }),
        ),
      );
    const widths = async (name) => (await pictures(name)).map(([width]) => width);
    expect([await widths(/^Before/), await widths(/^After/)]).toEqual([
      [1440, 390],
      [1440, 390],
    ]);
    const fixed = await pictures(/^After/);
    expect(await panel.innerText()).not.toContain("#storm");

    await page.getByRole("button", { name: "Look 1" }).click();
    await untilStill();
    expect(await widths(/^After/)).toEqual([1440, 390]);
    expect(await pictures(/^After/)).not.toEqual(fixed);
    expect(await panel.innerText()).toMatch(/The agent was shown this.*#storm/s);
    // The outlines are numbered through all the pictures, so the second list does not start again.
    expect(await panel.getByRole("listitem").last().getAttribute("value")).toBe("2");
  });

  test("`show --shots` saves the pictures, or says why there are none", async () => {
    const { install, tasks } = seeded;
    const dir = `${install.folder}/shots`;
    const saved = await install.cli(["show", tasks["layout-parked"].id, "--shots", dir]);
    expect(saved.stderr).toContain("Saved 6 pictures");
    expect(readdirSync(dir)).toContain("2-index-390x844-after.png");
    const none = await install.cli(["show", tasks.verified.id, "--shots", dir]);
    expect(none.stderr).toContain("no `preview` setting");
  });

  test("a transcript that is on its way says so", async () => {
    const { page, close } = await openPage(browser, seeded.install, { viewport: tall });
    onTestFinished(close);
    const asked = new Promise((resolve) => page.route("**/v1/tasks/*/events*", resolve));
    await page.goto(`/tasks/${seeded.tasks.verified.id}?tab=transcript`);
    const held = await asked;
    const panel = page.getByRole("tabpanel");
    await panel.locator("[aria-busy=true]").getByText("Loading the transcript…").waitFor();
    await held.continue();
    await panel.locator("[aria-busy=false]").getByText("pkill -f").first().waitFor();
    expect(await panel.innerText()).not.toContain("Loading");
  });

  test("each text that is looked for belongs to a screen", () => {
    expect(screens.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(texts)));
  });
});

/** For each visible text, all that the rules of colour go by. */
function textColours(page) {
  return page.evaluate(() => {
    const behind = (element) => {
      if (!element) return "";
      const { backgroundColor, opacity } = getComputedStyle(element);
      const isClear = backgroundColor === "rgba(0, 0, 0, 0)" && opacity === "1";
      return (isClear ? "" : `${backgroundColor} ${opacity} `) + behind(element.parentElement);
    };
    const hasText = (element) =>
      element.value || [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    return [...document.body.querySelectorAll("*")]
      .filter((element) => hasText(element) && element.checkVisibility())
      .map((element) => {
        const { color, fontSize, textDecorationLine } = getComputedStyle(element);
        const link = element.matches("a") && `${textDecorationLine} ${element.parentElement.tagName}`;
        return [color, Number.parseFloat(fontSize) > 18, link, behind(element)].join();
      });
  });
}

async function expectNoClaim(locator) {
  expect.soft(await locator.innerText()).not.toMatch(claims);
  // This has the labels that only a screen reader gets, and the marks that a style sheet adds.
  expect.soft(await locator.ariaSnapshot()).not.toMatch(claims);
  expect.soft(await greensIn(locator)).toEqual([]);
}
