import { readdirSync, readFileSync } from "node:fs";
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

test("a refused merge is only followed, and its target and message are kept for the next try", async () => {
  const task = await submit(install, [], { files });
  await task.run();
  const cli = (name, flags = [], GIT_EDITOR = "true") =>
    install.cli([name, task.id, ...flags], { env: { GIT_EDITOR, TMPDIR: install.folder } });
  const kept = ({ stderr }) => readFileSync(/kept in (.*)/.exec(stderr)[1], "utf8");
  const writes = 'echo Mine > "$1"; :';
  expect(kept(await cli("merge", ["--edit", "--commit", "0000000"], writes))).toBe("Mine\n");
  expect(kept(await cli("merge", ["--edit"], `${writes}; false`))).toBe("Mine\n");

  const detached = await cli("merge", ["--into", "release", "--edit", "--detach"], writes);
  expect(detached.stderr).toContain(`shonin watch ${task.id}`);
  expect(readdirSync(install.folder).filter((name) => name.startsWith("shonin-edit-"))).toHaveLength(2);
  const watched = await cli("watch");
  expect(watched).toMatchObject({ exitCode: 4, stdout: expect.stringContaining("Not merged into release") });
  expect(watched.stderr).toContain(`shonin merge ${task.id} --into release`);

  expect((await cli("merge", ["--into", "release", "--edit"], "sed -i 's/$/, twice/'")).exitCode).toBe(1);
  task.repo.git("branch", "release");
  task.repo.git("switch", "--quiet", "release");
  task.repo.write({ "moved.txt": "moved\n" });
  task.repo.commit("Move on");
  await cli("merge", ["--into", "release", "--detach"]);
  await expect.poll(async () => (await task.get()).base.ref).toBe("release");
  expect((await cli("watch")).stdout).toMatch(/Merged \w+ into release/);
  expect(task.repo.git("log", "-1", "--format=%s", "release")).toBe("Mine, twice");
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
