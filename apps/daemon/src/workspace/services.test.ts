import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { canIsolate } from "../../../../test/support/needs.ts";
import { startHost } from "../../../../test/support/sandbox.ts";
import { processesWith } from "../../../../test/support/scenario.ts";
import { testCommit } from "../checks/tests.ts";

const serve = (more = "") =>
  `node -e 'http.createServer((_, r) => { r.end("hello"); ${more} }).listen(process.env.PORT)'`;
const ask = `node -e 'fetch("http://localhost:" + process.env.WEB_API_PORT).then((r) => r.text()).then(console.log)'`;

describe.each([
  { isolation: "off", isAvailable: true },
  { isolation: "on", isAvailable: canIsolate() },
])("with isolation $isolation", ({ isolation, isAvailable }) => {
  const it = test.skipIf(!isAvailable);
  let machine;
  beforeAll(async () => {
    machine = await startHost({ isolation });
  });
  afterAll(() => machine.stop());

  async function testWith(service, command = ask, settings = {}) {
    const { sandbox, base } = await machine.project(
      { a: "a" },
      { services: { "web-api": service }, ...settings },
    );
    return (await testCommit(sandbox, base, { command })).last;
  }

  it("a service is up before the tests, on its own port, and is gone after them", async () => {
    const marker = `marker-${isolation}-${process.pid}`;
    const command = `sleep 0.3; ${serve()} ${marker}`;
    expect(await testWith({ command })).toMatchObject({ outcome: "passed", output: "hello\n" });
    expect(processesWith(marker)).toEqual([]);
  });

  it("one that goes to the background is waited for by its ready command", async () => {
    const command = '(sleep 0.3; echo "it\'s up" >"$SHONIN_SERVICE_DIR/up") &';
    const ready = 'cp "$SHONIN_SERVICE_DIR/up" seen';
    expect(await testWith({ command, ready }, "cat seen")).toMatchObject({ output: "it's up\n" });
  });

  it("one that cannot start keeps the tests from running, and shows its log", async () => {
    expect(await testWith({ command: "echo no such role; exit 3" }, "echo ran")).toMatchObject({
      outcome: "not_started",
      summary: expect.stringContaining('The service "web-api" ended with exit code 3 before it was ready.'),
      output: expect.stringMatching(/^(?!ran).*no such role/s),
    });
  });

  it("one that is never ready says so", async () => {
    const run = await testWith({ command: "sleep 20", ready: "echo refused; false" }, "true", {
      testTimeout: "1s",
    });
    expect(run).toMatchObject({
      outcome: "not_started",
      summary: expect.stringContaining("not ready within"),
    });
  });

  it("one that dies under the tests is named beside their failure", async () => {
    const command = serve('console.log("disk error"); process.exit(7)');
    expect(await testWith({ command }, `${ask}; sleep 0.3; false`)).toMatchObject({
      outcome: "failed",
      summary: expect.stringContaining("failed meanwhile, with exit code 7"),
      output: expect.stringContaining("disk error"),
    });
  });

  it("a service and the tests share one cap", async () => {
    const hold = `node -e 'globalThis.held = Buffer.alloc(150e6, 1); fs.writeFileSync("held", ""); setTimeout(() => {}, 20000)'`;
    const run = await testWith({ command: hold, ready: "test -e held" }, hold, { memory: "300M" });
    expect(run).toMatchObject({ outcome: "out_of_memory" });
  });
});
