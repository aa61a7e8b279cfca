import retry from "p-retry";
import type { Browser, Page } from "playwright-core";
import type { Defect } from "./defect.ts";
import { freeze, scrollThrough } from "./in-page/settle.ts";
import { findDefects } from "./inspect.ts";
import { blockedError } from "./launch.ts";
import { type Traffic, watchTraffic } from "./traffic.ts";

export type Viewport = { width: number; height: number };
export type Capture = { picture: Buffer; defects: Defect[] };
export type CaptureOptions = { timeoutMs: number; onlyOrigin: boolean; signal: AbortSignal };

const maxHeight = 7000;

/** Opens `url` afresh, and gives its picture and defects within the time allowed, or says why not. */
export async function capture(
  browser: Browser,
  url: URL,
  viewport: Viewport,
  options: CaptureOptions,
): Promise<Capture> {
  const { timeoutMs, onlyOrigin, signal } = options;
  const context = await browser.newContext({ viewport, acceptDownloads: false });
  context.setDefaultTimeout(0);
  const page = await context.newPage();
  const traffic = watchTraffic(page, onlyOrigin);
  page.on("popup", (popup) => popup.close().catch(() => {}));

  let hasAnswered = false;
  const visit = async (): Promise<Capture> => {
    const isErrorStatus = await page.goto(url.href, { waitUntil: "commit" }).then(() => false, forgiveStatus);
    hasAnswered = true;
    if (isErrorStatus) {
      const empty = await context.newPage();
      return { picture: await empty.screenshot(), defects: traffic.complete([]) };
    }
    return retry(() => photograph(page, viewport, traffic, Math.min(3000, timeoutMs / 8)), {
      retries: 3,
      minTimeout: 0,
      // A script sent the page elsewhere.
      shouldRetry: ({ error }) => /context was destroyed|navigat/i.test(String(error)),
    });
  };
  const limit = AbortSignal.timeout(timeoutMs);
  const stopped = new Promise<never>((_, reject) => {
    for (const one of [signal, limit]) one.addEventListener("abort", () => reject(one.reason));
    if (signal.aborted) reject(signal.reason);
  });
  try {
    return await Promise.race([visit(), stopped]);
  } catch (error) {
    signal.throwIfAborted();
    throw new Error(limit.aborted ? explainTimeout(url, timeoutMs, hasAnswered) : explain(url, error));
  } finally {
    await context.close().catch(() => {});
  }
}

async function photograph(
  page: Page,
  viewport: Viewport,
  traffic: Traffic,
  patienceMs: number,
): Promise<Capture> {
  await page.waitForLoadState("domcontentloaded");
  // One image that never ends holds back `load`, and the page still deserves its picture.
  await page.waitForLoadState("load", { timeout: patienceMs }).catch(() => {});
  await traffic.untilQuiet(patienceMs);
  if (page.url().startsWith("chrome-error:")) throw new Error("it went on to a page that did not load");
  await page.evaluate(scrollThrough, maxHeight);
  await traffic.untilQuiet(patienceMs / 2);
  await page.evaluate(freeze);
  const defects = await findDefects(page);

  // Playwright's own screenshot waits for fonts without a bound.
  const session = await page.context().newCDPSession(page);
  const { cssContentSize: content } = await session.send("Page.getLayoutMetrics");
  const width = Math.ceil(Math.min(Math.max(content.width, viewport.width), 2 * viewport.width));
  const height = Math.ceil(Math.min(Math.max(content.height, viewport.height), maxHeight));
  await page.evaluate(() =>
    (document.activeElement as HTMLElement | null)?.style?.setProperty("caret-color", "transparent"),
  );
  const { data } = await session.send("Page.captureScreenshot", {
    clip: { x: 0, y: 0, width, height, scale: 1 },
    captureBeyondViewport: width > viewport.width || height > viewport.height,
  });
  return { picture: Buffer.from(data, "base64"), defects: traffic.complete(defects) };
}

/** Chromium takes an error status with no body for a failure to load. It is an answer, and a finding. */
function forgiveStatus(error: unknown): true {
  if (String(error).includes("ERR_HTTP_RESPONSE_CODE_FAILURE")) return true;
  throw error;
}

function explainTimeout(url: URL, timeoutMs: number, hasAnswered: boolean): string {
  const time = `${timeoutMs / 1000} s`;
  return hasAnswered
    ? `${url} hangs: it was not ready after ${time}. Look for an endless loop, or a script or style sheet that never arrives; if it is only slow, raise --timeout.`
    : `${url} never loaded: the server sent no page within ${time}. Check the server; if it is only slow, raise --timeout.`;
}

function explain(url: URL, error: unknown): string {
  const text = (error instanceof Error ? error.message : String(error)).split("\n")[0] ?? "";
  const code = /ERR_[A-Z_]+/.exec(text)?.[0];
  if (code === blockedError)
    return `${url} leads to another origin, or a proxy, that the browser cannot reach. Give the URL of the page itself.`;
  if (code && /CONNECTION|NAME_NOT|UNREACHABLE|EMPTY_RESPONSE/.test(code)) {
    return `Nothing answers at ${url} (${code}). Start the server, or check the host and port.`;
  }
  return `Could not look at ${url}: ${code ?? text.replace(/^\w+\.\w+: /, "")}. Check that it opens in a browser.`;
}
