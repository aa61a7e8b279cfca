import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { disableFeatures } from "@shonin/host/browser/features";
import { chromium } from "playwright-core";
import { findProgram } from "./needs.ts";

export const desktop = { width: 1440, height: 900 };
export const phone = { width: 390, height: 844 };

const axeSource = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

export function launchBrowser() {
  const executablePath = findProgram("chromium");
  if (!executablePath) throw new Error("Expected `chromium` on the PATH. On Debian: apt install chromium");
  // Chromium's own sandbox refuses to start under root.
  return chromium.launch({
    executablePath,
    args: [disableFeatures],
    chromiumSandbox: false,
    env: { PATH: process.env.PATH },
  });
}

/** A page with cookies of its own, under the daemon's CSP. `errors` gathers what its console complains of. */
export async function openPage(browser, install, { isSignedIn = true, ...options } = {}) {
  const context = await browser.newContext({ baseURL: install.url, viewport: desktop, ...options });
  context.setDefaultTimeout(30_000);
  if (isSignedIn) await signIn(context, install);
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error") errors.push(`${message.text()} (${message.location().url})`);
  });
  return { page, errors, close: () => context.close() };
}

/** With no page load. The key is set once, so that a later sign-in replaces it. */
async function signIn(context, install) {
  const link = await context.request.get((await install.client.createSignInLink()).path, { maxRedirects: 0 });
  await context.addInitScript((key) => {
    if (location.protocol === "http:") localStorage["shonin.key"] ??= key;
  }, link.headers().location.split("#key=")[1]);
}

/** Playwright's own "networkidle" never comes while an event stream is open. */
export function watchRequests(page) {
  const open = new Set();
  let started = 0;
  page.on("request", (request) => {
    started += 1;
    if (!new URL(request.url()).pathname.endsWith("/events")) open.add(request);
  });
  page.on("requestfinished", (request) => open.delete(request));
  page.on("requestfailed", (request) => open.delete(request));

  /** Until nothing is on its way, and the text has stopped changing. A part that awaits a stream says so. */
  return async function untilStill() {
    for (let last = null; ; ) {
      const text = await page.evaluate(async () => {
        // A list shows a row only once it has measured it, which takes a frame that a busy machine can delay.
        await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
        // biome-ignore lint/performance/useDomNodeTextContent: a row that is not yet shown must not count.
        return document.querySelector("[aria-busy=true]") ? null : document.body.innerText;
      });
      const now = text === null || open.size > 0 ? null : `${started} ${text}`;
      if (now !== null && now === last) return;
      last = now;
    }
  };
}

/** Serious and critical ones only, each with the elements at fault. */
export async function axeViolations(page, options = {}) {
  // A script tag would be refused by the CSP, as it should be.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axeSource);
  // A colour that is half way through a transition has no contrast worth judging.
  await page.waitForFunction(() => !document.getAnimations().some((one) => one instanceof CSSTransition));
  const { violations } = await page.evaluate(
    (more) => window.axe.run({ resultTypes: ["violations"], preload: false, ...more }),
    options,
  );
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html.slice(0, 120)).join(" | ")}`);
}

/** Every green that something visible in `locator` is drawn in. */
export function greensIn(locator) {
  return locator.evaluate((root) => {
    // A canvas turns any notation, oklch() and color-mix() too, into bytes.
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const properties = ["color", "backgroundColor", "borderTopColor", "borderLeftColor", "fill", "stroke"];
    const colours = [root, ...root.querySelectorAll("*")]
      .filter((element) => element.checkVisibility())
      .flatMap((element) => [null, "::before", "::after"].map((part) => getComputedStyle(element, part)))
      .flatMap((style) => properties.map((property) => style[property]));
    return [...new Set(colours)].filter((colour) => {
      canvas.reset();
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
      const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
      return green - Math.max(red, blue) > 4;
    });
  });
}
