import { afterAll, beforeAll, expect, test } from "vitest";
import { standInBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { repoIn, submit } from "./support/scenario.ts";

const files = {
  ".stand-in.sh": 'test ! -e stop && echo mine > "$SHONIN_TASK.txt"\n',
  "shonin.toml": 'test = "test ! -e stop"\n',
};

let install;
beforeAll(async () => {
  install = await startInstall({ agent: standInBin });
});
afterAll(() => install.stop());

async function twoDone(settings) {
  const repo = repoIn(install, files);
  const first = await submit(install, [], { repo, settings });
  const second = await submit(install, [], { repo, project: first.project });
  await Promise.all([first.run(), second.run()]);
  return { repo, first, second };
}

test("merge lands tasks in order, and shows the tests after a rebase", async () => {
  const { repo, first, second } = await twoDone();
  expect((await install.cli(["show", first.id])).stderr).toMatch(/shonin merge .*shonin pr /s);
  const inside = await install.cli(["merge", first.id], { env: { SHONIN_TASK: first.id } });
  expect(inside.exitCode).toBe(2);

  const merged = await install.cli(["merge", first.id, second.id]);
  expect(merged.exitCode, merged.all).toBe(0);
  expect(merged.stderr).toContain("Testing on the server");
  expect(repo.git("rev-parse", "main")).toBe((await second.get()).commit);
  expect(repo.git("rev-parse", "main~")).toBe((await first.get()).commit);
  expect((await install.cli(["show", second.id])).stdout).toContain("verified, merged");

  const again = await install.cli(["merge", first.id, "--json"]);
  expect(JSON.parse(again.stdout)).toMatchObject([{ id: first.id, merge: { status: "merged" } }]);
});

test("merge stops at the first task that does not land, and its exit code says why", async () => {
  const { repo, first, second } = await twoDone({ test: false });
  const unflagged = await install.cli(["merge", first.id, second.id]);
  expect(unflagged.exitCode).toBe(1);
  expect(unflagged.stderr).toContain("--allow-self-checked");
  expect(unflagged.stderr).toContain(`Not tried: ${second.id}`);

  repo.write({ [`${first.id}.txt`]: "uncommitted\n" });
  const refused = await install.cli(["merge", first.id, second.id, "--allow-self-checked"]);
  expect(refused.exitCode, refused.all).toBe(1);
  expect(refused.stdout).toContain("Not merged into main");
  expect((await second.get()).merge).toBeNull();

  repo.write({ stop: "" });
  repo.commit("Break the tests");
  const parked = await install.cli(["merge", second.id]);
  expect(parked.exitCode, parked.all).toBe(4);
  expect(parked.stderr).toContain(`shonin reply ${second.id}`);
});
