import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startInstall } from "./support/daemon.ts";
import { plans, submit } from "./support/scenario.ts";

let install;
beforeAll(async () => {
  install = await startInstall({ args: ["--concurrency", "0"] });
});
afterAll(() => install.stop());

test("hands the browser a link that lands on the task, signed in", async () => {
  const { id } = await submit(install, [plans()]);
  const [browser, opened] = [join(install.folder, "browser"), join(install.folder, "opened")];
  writeFileSync(browser, `#!/bin/sh\nprintf %s "$1" > ${opened}\n`, { mode: 0o755 });

  const { stdout, exitCode } = await install.cli(["open", id.slice(0, 4)], { env: { BROWSER: browser } });
  expect({ stdout, exitCode }).toEqual({ stdout: "", exitCode: 0 });
  await expect.poll(() => readFileSync(opened, "utf8")).toContain("/sign-in");
  const { headers } = await fetch(readFileSync(opened, "utf8"), { redirect: "manual" });
  expect(headers.get("location")).toMatch(`/tasks/${id}#key=`);
  expect(headers.get("set-cookie")).toContain("HttpOnly");
});

test.each([{}, { BROWSER: "/no/such/browser" }])(
  "prints the link where no browser starts: %o",
  async (env) => {
    expect((await install.cli(["open"], { env })).stdout).toMatch(/^http:.*\/sign-in\?code=\S+$/);
  },
);

test("is refused inside a step", async () => {
  expect(await install.cli(["open"], { env: { SHONIN_TASK: "abc" } })).toMatchObject({
    exitCode: 2,
    stdout: "",
  });
});
