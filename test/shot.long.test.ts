import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { shotReportSchema } from "@shonin/core/api/preview";
import { execa } from "execa";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { serveSite } from "./fixtures/layout/site.ts";
import { shoninBin } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { needs } from "./support/needs.ts";

const root = mkdtempSync(join(tmpdir(), "shot-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));
const newFolder = () => mkdtempSync(join(root, "c"));
const sizeOf = (file) => [16, 20].map((offset) => readFileSync(file).readUInt32BE(offset));

async function serve(routes) {
  const site = await serveSite(routes);
  onTestFinished(site.close);
  return site;
}

function start(args, { env = {}, through = [] } = {}) {
  const temporary = newFolder();
  const child = execa(
    process.execPath,
    [shoninBin, ...through, "shot", "--viewport", "390x844", "--json", ...args],
    {
      env: { PATH: process.env.PATH, HOME: newFolder(), TMPDIR: temporary, ...env },
      extendEnv: false,
      reject: false,
    },
  );
  const leftovers = async () => {
    const { stdout } = await execa("ps", ["axeww"]);
    return [...readdirSync(temporary), ...stdout.split("\n").filter((line) => line.includes(temporary))];
  };
  return { child, leftNothing: () => eventually(async () => expect(await leftovers()).toEqual([])) };
}

async function shot(args, options) {
  const out = newFolder();
  const { child, leftNothing } = start([...args, "--out", out], options);
  const { stdout, stderr, exitCode } = await child;
  await leftNothing();
  expect(stdout, stderr).not.toBe("");
  const report = shotReportSchema.parse(JSON.parse(stdout));
  expect(exitCode).toBe(report.findings.length > 0 ? 1 : 0);
  return { ...report, out, stderr, messages: report.findings.map(({ message }) => message) };
}

describe.skipIf(!needs("chromium"))("shonin shot", () => {
  test("reports errors and bad statuses, but no favicon, log line or failed fetch", async () => {
    const { url } = await serve({ "/empty": (response) => response.writeHead(500).end() });
    const { messages } = await shot([`${url}/errors.html`, `${url}/absent`, `${url}/empty`]);
    expect(messages.sort()).toEqual([
      "The page got HTTP 404 for a script: /gone.js.",
      "The page got HTTP 404 for a style sheet: /gone.css.",
      "The page threw an uncaught TypeError: cart is empty.",
      "The page was served with HTTP 404.",
      "The page was served with HTTP 500.",
    ]);
  });

  test("scrolls lazy images in, cuts a huge page, and caps the findings", async () => {
    const many = Array.from({ length: 30 }, (_, n) => `<img class="${"x".repeat(n + 1)}" src="no.png">`);
    const { url } = await serve({
      "/huge": `<div style="width: 5000px; height: 9000px">${many.join("")}</div>`,
    });
    const { findings, shots, stderr } = await shot([`${url}/images.html`, `${url}/huge`]);
    expect(findings.map(({ element }) => element)).toContain("img#bad-lazy");
    expect(sizeOf(shots[1].file)).toEqual([780, 7000]);
    expect(findings.filter(({ path }) => path === "/huge")).toHaveLength(15);
    expect(findings.map(({ kind }) => kind)).toContain("overflow");
    expect(stderr).toContain("16 more were left out");
  });

  test("pictures a page that polls, streams and spins, the same each time, whatever the proxy", async () => {
    const { url } = await serve({
      "/never": () => {},
      "/": `<style>@keyframes spin { to { rotate: 1turn } } @font-face { font-family: late; src: url(never) }</style>
        <p style="animation: spin 1s infinite; width: 50px">Busy</p><p style="font-family: late">Late</p><img src="never">
        <script>new EventSource("never?events"); setInterval(() => fetch("dot.svg"), 50)</script>`,
    });
    const proxy = await serve();
    const options = { env: { http_proxy: proxy.url } };
    const first = await shot([url, "--only-origin"], options);
    const second = await shot([url, "--only-origin", "--against", first.out], options);
    expect(first.messages).toEqual([]);
    expect(second.shots[0].changedPixels).toBe(0);
    expect(proxy.seen.connections).toBe(0);
  });

  test("--against keeps only what is new", async () => {
    const item = (text) => `<li style="width: 1px; word-break: break-all">${text}</li>`;
    const old = `<img src="gone.png"><script>throw new Error("at " + location.href)</script>`;
    const panel = '<p class="panel" style="display: flex" hidden>Old</p>';
    const base = await serve({ "/": `${panel}<ul>${item("Milk")}${item("Eggs")}</ul>${old}` });
    const change = await serve({
      "/": `\n\n<h1>Title</h1>${old}<ul><li>Fine</li>${item("Tea")}${item("Milk")}${item("Eggs")}</ul>
        <main style="height: 1000px">${panel}</main>`,
    });
    const before = await shot([base.url]);
    const after = await shot([change.url, `${change.url}/canvas.html`, "--against", before.out]);
    expect(before.findings).toHaveLength(4);
    expect(after.messages).toEqual([expect.stringMatching(/"Tea".* to a line\.$/)]);
    expect(after.shots[0].changedPixels).toBeGreaterThan(0);
    expect(sizeOf(after.shots[0].before)).toEqual([390, 844]);
    expect(sizeOf(after.shots[0].difference)).toEqual(sizeOf(after.shots[0].file));
    expect(after.shots[1]).toMatchObject({ before: null, difference: null, changedPixels: null });

    const again = await shot([base.url, "--against", before.out]);
    expect(again).toMatchObject({ findings: [], shots: [{ changedPixels: 0 }] });
  });

  test("--only-origin lets nothing out, and what it blocks is no finding", async () => {
    const other = await serve();
    const away = (response) => response.writeHead(302, { location: `${other.url}/dot.svg` }).end();
    const { url, seen } = await serve({
      "/away": away,
      "/worker.js": `fetch("${other.url}/worker").catch(() => fetch("/worker-ran"))`,
      "/": `<link rel="preconnect" href="${other.url}"><link rel="stylesheet" href="${other.url}/base.css">
        <p style="background: url(${other.url}/dot.svg?css)">Text</p><img src="${other.url}/dot.svg"><img src="away">
        <iframe src="${other.url}/frame"></iframe><script src="${other.url}/library.js"></script>
        <script>
          fetch("${other.url}/fetch"); open("${other.url}/popup"); new WebSocket("${other.url.replace("http", "ws")}");
          new WebSocket("ws://" + location.host + "/own-socket"); navigator.serviceWorker.register("worker.js");
          library.start();
        </script>`,
    });
    expect((await shot([url, "--only-origin"])).messages).toEqual([]);
    expect((await start([`${url}/away`, "--only-origin"]).child).stderr).toContain("another origin");
    expect(seen.paths).toEqual(expect.arrayContaining(["/own-socket", "/worker-ran"]));
    expect(other.seen.connections).toBe(0);
  });

  test("works under `shonin cap`", async () => {
    const { url } = await serve();
    const through = ["cap", "--", process.execPath, shoninBin];
    expect((await shot([`${url}/hidden.html`], { through })).findings).toHaveLength(3);
  });

  test.each([
    ["no browser", "/", { PATH: root, SHONIN_BROWSER: "absent" }, /No browser.*SHONIN_BROWSER/],
    ["a browser that does not start", "/", { SHONIN_BROWSER: "false" }, /did not start/],
    ["no answer", "/dropped", {}, /Nothing answers at .* Start the server/],
    ["an endless loop", "/loop", {}, /hangs.*endless loop/],
    ["a page that never loads", "/never", {}, /never loaded/],
  ])("says so, and prints no report, for %s", async (_, path, env, message) => {
    const { url } = await serve({
      "/loop": "<p>Stuck</p><script>setTimeout(() => { for (;;); }, 100)</script>",
      "/never": () => {},
      "/dropped": (response) => response.destroy(),
    });
    const { child, leftNothing } = start([url + path, "--timeout", "5s"], { env });
    expect(await child).toMatchObject({ exitCode: 1, stdout: "", stderr: expect.stringMatching(message) });
    await leftNothing();
  });

  test.each(["SIGINT", "SIGTERM"])("leaves nothing behind on %s", async (signal) => {
    const { url, seen } = await serve({
      "/": '<script>navigator.sendBeacon("/looping"); for (;;);</script>',
    });
    const { child, leftNothing } = start([url]);
    await eventually(() => expect(seen.paths).toContain("/looping"));
    child.kill(signal);
    expect(await child).toMatchObject({ exitCode: 130, stdout: "" });
    await leftNothing();
  });

  test.each([["index.html"], ["--viewport=wide"], ["--timeout=soon"], [`--against=${root}`]])(
    "exits 2 for wrong usage, case %#",
    async (argument) => {
      const { url } = await serve();
      expect(await start([url, argument]).child).toMatchObject({ exitCode: 2, stdout: "" });
    },
  );
});
