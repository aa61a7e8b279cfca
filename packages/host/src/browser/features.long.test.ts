import { expect, test } from "vitest";
import { needs } from "../../../../test/support/needs.ts";
import { withBrowser } from "./launch.ts";

test.skipIf(!needs("chromium"))("our list of disabled features has all of Playwright's", async () => {
  const commandLine = await withBrowser([], async (browser) => {
    const session = await browser.newBrowserCDPSession();
    return (await session.send("SystemInfo.getInfo")).commandLine;
  });
  const lists = [...commandLine.matchAll(/--disable-features=(\S+)/g)].map(([, names]) => names.split(","));
  const [playwrights, ours] = lists;
  const forEdgeOrWindows = /^ms|Win$/;
  expect(playwrights.filter((name) => !ours.includes(name) && !forEdgeOrWindows.test(name))).toEqual([]);
});
