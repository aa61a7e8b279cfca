import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startHost } from "../../../../test/support/sandbox.ts";
import { testCommit } from "./tests.ts";

const fixtures = new URL(
  "../../../../packages/core/src/verification/reports/testing/fixtures/",
  import.meta.url,
);
const xml = readFileSync(new URL("maven-junit.txt", fixtures), "utf8");
let host;

async function run(files, test) {
  const { sandbox, base } = await host.project(files, { test, setup: false });
  return testCommit(sandbox, base);
}

beforeAll(async () => {
  host = await startHost();
});
afterAll(() => host?.stop());

test("only the Maven and Gradle reports that this run wrote count", async () => {
  const files = {
    "pom.xml": "",
    "target/surefire-reports/TEST-Committed.xml": xml,
    "src/test/resources/target/surefire-reports/TEST-Data.xml": xml,
  };
  const write = (folder) => `mkdir -p ${folder} && cp src/test/resources/target/*/* ${folder}`;
  expect((await run(files, "true")).report).toBeNull();
  const folders = [
    "a/target/surefire-reports",
    "b/build/test-results/test",
    "target/it/target/surefire-reports",
  ];
  const { run: ran } = await run(files, folders.map(write).join(" && "));
  expect(ran).toMatchObject({ outcome: "failed", counts: { passed: 2, failed: 2, skipped: 2 } });
});

test("Go is asked to name its tests, with the project's own flags and its command as they were", async () => {
  const command = 'echo "$GOFLAGS"';
  const { sandbox, base } = await host.project({ "go.mod": "" }, { test: command });
  const { last } = await testCommit({ ...sandbox, env: { ...sandbox.env, GOFLAGS: "-tags=a" } }, base);
  expect(last).toMatchObject({ command, output: "-test.v -tags=a\n" });
});
