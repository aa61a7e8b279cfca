import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startInstall } from "./support/daemon.ts";
import { needs } from "./support/needs.ts";
import { done, plans, processesWith, submit, write } from "./support/scenario.ts";

const marker = randomUUID();
const page = (style, more = "") =>
  `<!doctype html><style>${style}</style><h1>Shop</h1><ul><li>Green tea from Uji</li><li>Roasted barley</li></ul>${more}\n`;
const squeezed = page("li { width: 1ch; overflow-wrap: anywhere }");
const tidy = page("li { color: navy }");
const files = {
  "index.html": page(""),
  "serve.js":
    'require("http").createServer((q, s) => q.url === "/" ? s.setHeader("content-type", "text/html").end(require("fs").readFileSync("index.html")) : s.writeHead(404).end()).listen(process.env.PORT);\n',
  "shonin.toml": 'test = "grep -q Shop index.html"\n',
};
const preview = { command: `node serve.js ${marker}`, viewports: ["390x844"] };
const saves = (html) => [write("index.html", html), done()];
const kinds = (task) => task.findings.map(({ kind }) => kind);
const picturesIn = ({ body }) =>
  body.messages.flatMap(({ content }) => content).filter(({ type }) => type === "image");

describe.skipIf(!needs("chromium"))("a task with a preview", () => {
  let install;
  beforeAll(async () => {
    install = await startInstall();
  });
  afterAll(async () => {
    const left = processesWith(marker);
    await install.stop();
    expect(left).toEqual([]);
  });
  const start = (turns, settings, more) => submit(install, [plans(), ...turns], { files, settings, ...more });

  test("passes its tests, breaks the layout, gets the picture and mends it", async () => {
    const task = await start([saves(squeezed), saves(tidy)], { preview: { command: preview.command } });
    const ended = await task.run();
    expect(ended).toMatchObject({
      state: "done",
      attempts: 2,
      findings: [],
      verification: { kind: "server" },
    });

    const told = await task.turn(2);
    expect(told.prompt).toMatch(/collapsed_text: \/ at 390x844/);
    expect(picturesIn(told)).toHaveLength(2);
    expect(ended.preview.shots.map(({ viewport }) => viewport)).toEqual(["1440x900", "390x844"]);
    const [{ before, after, difference, changedPixels }] = ended.preview.shots;
    expect(changedPixels).toBeGreaterThan(0);
    expect(new Set([before, after, difference]).size).toBe(3);
    for (const id of [before, after, difference])
      expect(await (await install.client.artifact(task.id, id)).text()).toContain("PNG");
    const starts = (await task.events("command_started")).filter(({ phase }) => phase === "preview");
    expect(starts).toHaveLength(3);
  });

  test("shows what remains beside the verdict, and not what the base had", async () => {
    const old = '<img src="/gone.png" alt="Logo">';
    const task = await start(
      [saves(squeezed + old), [done()]],
      { preview },
      { files: { ...files, "index.html": page("", old) } },
    );
    const ended = await task.run();
    expect(ended.state).toBe("done");
    expect(kinds(ended)).toEqual(["collapsed_text"]);
    expect((await install.cli(["show", task.id])).stdout).toContain("1 layout finding");
  });

  test("parks at a gate, and a self-check stays one when it is accepted", async () => {
    const task = await start([saves(squeezed), [done()], [done()], [done()]], {
      test: false,
      preview: { ...preview, gate: true },
    });
    const parked = await task.run();
    expect(parked.parked.reason).toBe("evidence");
    await install.client.accept(task.id, parked.commit);
    expect(await task.settled()).toMatchObject({ state: "done", verification: { kind: "self" } });
  });

  test("says that nothing was looked at when the preview never answers", async () => {
    const command = `node -e "setTimeout(() => {}, 60000)" ${marker}`;
    const task = await start([saves(tidy)], { testTimeout: "2s", preview: { command } });
    const ended = await task.run();
    expect(ended).toMatchObject({ state: "done", attempts: 1, preview: { shots: [] } });
    expect(ended.preview.problem).toContain("was not ready within 2 s");
    expect((await install.cli(["show", task.id])).stdout).toContain("Nothing was looked at");
  });

  test("tells the agent of a page that it made hang, and then keeps the gate shut", async () => {
    const hangs = page("", "<script>while (true);</script>");
    const task = await start([saves(hangs), [done()]], {
      testTimeout: "8s",
      preview: { ...preview, gate: true },
    });
    const parked = await task.run();
    expect((await task.turn(2)).prompt).toContain("could not look at your change");
    expect(parked.parked.reason).toBe("evidence");
    expect(kinds(parked)).toEqual(["not_looked_at"]);
  });

  test("names the fix when there is no browser", async () => {
    const bare = await startInstall({ env: { SHONIN_BROWSER: "/no/such/browser" } });
    onTestFinished(() => bare.stop());
    const task = await submit(bare, [plans(), saves(tidy)], { files, settings: { preview } });
    const ended = await task.run();
    expect(ended.state).toBe("done");
    expect(ended.preview.problem).toContain("SHONIN_BROWSER");
  });
});
