import { inspectLayout } from "@shonin/host/browser/inspect";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { serveSite } from "./fixtures/layout/site.ts";
import { launchBrowser, phone } from "./support/browser.ts";
import { needs } from "./support/needs.ts";

const named = (kind, ...elements) => elements.map((element) => `${kind} ${element}`);
const expected = {
  hidden: named("hidden_but_visible", "div#bad-panel", "div#bad-contents", "body > x-card >>> p#bad-shadow"),
  collapsed: named("collapsed_text", "li:nth-child(1) > span", "div#bad-squeezed", "div#bad-words"),
  images: named(
    "missing_image",
    ...["img#bad-img", "span#bad-background", "span#bad-mask", "span#bad-before", "img#bad-bytes"],
    ...["use#bad-use", "use#bad-sprite"],
  ),
  overflow: named(
    "overflow",
    "section#bad-wide",
    "div#bad-spill",
    "div#bad-cut",
    "div#bad-short",
    "div#bad-below",
  ),
  blank: named("blank_page", "body"),
  canvas: [],
};

describe.skipIf(!needs("chromium"))("the layout checks", () => {
  let site;
  let browser;
  let page;
  beforeAll(async () => {
    site = await serveSite({
      "/strict": (response) =>
        response
          .setHeader("content-security-policy", "default-src 'none'; require-trusted-types-for 'script'")
          .end("<!doctype html><p>Strict</p><img src=dot.svg width=9 height=9>"),
      "/list": `<ul>${'<li style="width: 1px; word-break: break-all">Item</li>'.repeat(20)}</ul>`,
    });
    browser = await launchBrowser();
    page = await browser.newPage({ viewport: phone });
  });
  afterAll(async () => {
    await browser?.close();
    site?.close();
  });

  async function findingsAt(path) {
    await page.goto(site.url + path);
    return inspectLayout(page);
  }

  test.each(Object.keys(expected))("find each defect of %s.html, and no look-alike", async (name) => {
    const findings = (await findingsAt(`/${name}.html`)).map(({ kind, element }) => `${kind} ${element}`);
    // Whether the browser has asked for a lazy image by now is its own affair.
    expect(findings.filter((one) => !one.endsWith("#bad-lazy"))).toEqual(expected[name]);
  });

  test("count repeats in one finding", async () => {
    expect(await findingsAt("/list")).toMatchObject([{ message: expect.stringContaining("20 in all") }]);
  });

  test("work under a strict CSP", async () => {
    expect(await findingsAt("/strict")).toMatchObject([{ kind: "missing_image" }]);
  });
});
