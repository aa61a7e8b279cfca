import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { disableFeatures } from "./features.ts";
import { findBrowser } from "./find.ts";

/** How a request fails when it was for another origin. */
export const blockedError = "ERR_PROXY_CONNECTION_FAILED";

/** Runs `use` with a browser, and leaves nothing of it. With `only`, it reaches no other origins than theirs. */
export async function withBrowser<T>(only: URL[] | null, use: (browser: Browser) => Promise<T>): Promise<T> {
  const program = findBrowser(process.env);
  // Chromium puts a socket in its temporary folder, and a socket's path holds about 100 bytes.
  const scratch = await mkdtemp(join(tmpdir().length > 36 ? "/tmp" : tmpdir(), "shonin-browser-"));
  try {
    const browser = await launch(program, scratch, [disableFeatures, ...(only ? confineTo(only) : [])]);
    try {
      return await use(browser);
    } finally {
      await browser.close();
    }
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function launch(executablePath: string, scratch: string, args: string[]): Promise<Browser> {
  const { chromium } = await import("playwright-core");
  const env = { ...process.env, TMPDIR: scratch, XDG_CONFIG_HOME: scratch, XDG_CACHE_HOME: scratch };
  const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
  const start = (chromiumSandbox: boolean): Promise<Browser> =>
    chromium.launch({ executablePath, args, env, chromiumSandbox, timeout: 60_000, ...signals });
  try {
    // Its sandbox never starts under root, and seldom inside another sandbox.
    return await (process.getuid?.() === 0 ? start(false) : start(true).catch(() => start(false)));
  } catch (error) {
    const text = String(error);
    const cause = /\[err\] (.+)/.exec(text)?.[1] ?? text.split("\n")[0]?.replace(/^.*launch: /, "");
    throw new Error(
      `The browser ${executablePath} did not start (${cause}). Set SHONIN_BROWSER to a Chrome or Chromium that does.`,
    );
  }
}

/**
 * Everything else is sent to a proxy that does not exist. Unlike Playwright's routes,
 * that holds for redirects, WebSockets, workers and the browser's own traffic.
 */
function confineTo(urls: URL[]): string[] {
  const direct = urls.flatMap(({ protocol, hostname, port }) => {
    const place = `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
    return [`${protocol}//${place}`, `${protocol.replace("http", "ws")}//${place}`];
  });
  const exceptions = urls.map(({ hostname }) => `EXCLUDE ${hostname.replace(/[[\]]/g, "")}`);
  return [
    "--proxy-server=http://nowhere.invalid",
    `--proxy-bypass-list=<-loopback>;${direct.join(";")}`,
    `--host-resolver-rules=MAP * ~NOTFOUND, ${exceptions.join(", ")}`,
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  ];
}
