import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { axeViolations, greensIn, launchBrowser } from "../support/browser.ts";
import { canIsolate, needs } from "../support/needs.ts";
import { screens, show } from "./screens.ts";
import { seed } from "./seed.ts";

/** The transcript draws only the rows that are in view. */
const tall = { width: 1440, height: 2400 };
/** The schemes differ only in their colours, so the other rules run once. */
const axeRules = { light: {}, dark: { runOnly: ["color-contrast", "link-in-text-block"] } };
const claims = /\bpassed\b|exit(ed| code)|[✓✔☑✅]/i;

describe.skipIf(!needs("chromium") || !canIsolate())("with a task in every state", () => {
  let browser;
  let seeded;
  beforeAll(async () => {
    browser = await launchBrowser();
    seeded = await seed();
  }, 300_000);
  afterAll(async () => {
    await browser?.close();
    await seeded?.install.stop();
  });

  async function visit(screen) {
    const shown = await show(browser, seeded, screen, { viewport: tall });
    onTestFinished(shown.close);
    return shown;
  }

  test.each(screens)(
    "$name is accessible, logs no error, and claims no more than was seen",
    async (screen) => {
      const { page, errors } = await visit(screen);
      for (const [colorScheme, rules] of Object.entries(axeRules)) {
        await page.emulateMedia({ colorScheme });
        expect.soft(await axeViolations(page, rules), colorScheme).toEqual([]);
        if (screen.isUnverified) await expectNoClaim(page.locator("body"));
      }
      expect(errors).toEqual([]);
    },
  );

  test("the three kinds of verification differ, in the inbox and on their own screens", async () => {
    const { page, untilStill } = await visit({ path: "/" });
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
      await page.goto(`/tasks/${seeded.tasks[name].id}`);
      await page.getByRole("tab").first().waitFor();
      await untilStill();
      expect(await page.locator("body").innerText()).toContain(sentence);
    }
  });

  test.each([
    ["verified-transcript", /pkill -f/],
    ["verified-changes", /test\/compound\.test\.js/],
    ["out-of-memory-tests", /500 MB/],
    ["evidence", /Existing tests were changed/],
    ["budget", /\$2\b/],
  ])("%s shows %s", async (name, text) => {
    const { page } = await visit(screens.find((screen) => screen.name === name));
    expect(await page.locator("body").innerText()).toMatch(text);
  });
});

async function expectNoClaim(locator) {
  expect.soft(await locator.innerText()).not.toMatch(claims);
  // This has the labels that only a screen reader gets, and the marks that a style sheet adds.
  expect.soft(await locator.ariaSnapshot()).not.toMatch(claims);
  expect.soft(await greensIn(locator)).toEqual([]);
}
