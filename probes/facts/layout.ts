import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { shotReportSchema } from "@shonin/core/api/preview";
import { findBrowser } from "@shonin/host/browser/find";
import { withBrowser } from "@shonin/host/browser/launch";
import type { Context } from "../context.ts";
import { type Finding, MissingTool, type Probe } from "../probe.ts";
import { versionOf } from "../tools.ts";

const CLI = fileURLToPath(new URL("../../apps/cli/src/cli.ts", import.meta.url));
const limits = { memoryBytes: 2 * 2 ** 30, timeoutMs: 60_000 };
const PAGE = `<!doctype html>
<style>
  li { display: grid; grid-template-columns: 12px 1fr; overflow-wrap: anywhere }
  .panel { display: flex }
</style>
<ul><li>Milk</li><li>Flour</li></ul>
<div class="panel" hidden>Your card was declined.</div>
<svg width="24" height="24"><use href="#cart"/></svg>`;

export const layout: Probe = {
  name: "layout",
  fact: "DOM queries pass on a page that is plainly broken, and `shonin shot` does not.",
  async run(context: Context): Promise<Finding> {
    const browser = locateBrowser();
    const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(PAGE));
    await once(server.listen(0, "127.0.0.1"), "listening");
    try {
      const url = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
      const queries = Object.entries(await query(url));
      const shot = ["shot", url.href, "--viewport", "390x844", "--only-origin", "--json"];
      const { stdout, stderr } = await context.run(
        [process.execPath, "--import", import.meta.resolve("tsx"), CLI, ...shot],
        { limits, env: { SHONIN_BROWSER: browser } },
      );
      if (stdout === "") throw new Error(`Expected a report; got none. ${stderr.trim()}`);
      const { findings } = shotReportSchema.parse(JSON.parse(stdout));
      const kinds = findings.map(({ kind }) => kind).sort();
      return {
        tool: await versionOf(context, browser, "Chromium"),
        saw: [
          ...queries.map(([claim, passes]) => `a query that ${claim} ${passes ? "passes" : "fails"}`),
          ...findings.map(({ kind, message }) => `${kind}: ${message}`),
        ],
        holds:
          queries.every(([, passes]) => passes) &&
          kinds.join() === "collapsed_text,hidden_but_visible,missing_image",
      };
    } finally {
      server.close();
    }
  },
};

function locateBrowser(): string {
  try {
    return findBrowser(process.env);
  } catch {
    throw new MissingTool("Chrome or Chromium");
  }
}

function query(url: URL): Promise<Record<string, boolean>> {
  return withBrowser([url], async (browser) => {
    const page = await browser.newPage();
    await page.goto(url.href);
    return page.evaluate(() => ({
      "the list reads Milk": document.querySelector("li")?.textContent === "Milk",
      "the panel is hidden": document.querySelector(".panel[hidden]") !== null,
      "the icon is there": document.querySelector('use[href="#cart"]') !== null,
    }));
  });
}
