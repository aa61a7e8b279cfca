import { cpSync, existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { createClient } from "@shonin/client/client";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { migrationsFolder } from "../apps/daemon/src/assets.ts";
import { restore } from "../apps/daemon/src/backup/restore.ts";
import { openDatabase } from "../apps/daemon/src/database/database.ts";
import { migrate } from "../apps/daemon/src/database/migrate.ts";
import { standInBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { needs } from "./support/needs.ts";
import { submit, sum, sumProject } from "./support/scenario.ts";
import { startPostgres } from "./support/services.ts";

const filesWith = (script) => ({ ...sumProject, ".stand-in.sh": script });
const fixing = `echo '承認 "quoted" \\\\ said'; printf '${sum.fixed}' > sum.js\n`;

describe.skipIf(!needs("initdb", "postgres"))("backup and restore", () => {
  let install: Awaited<ReturnType<typeof startInstall>>;
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  let tasks: Record<string, Awaited<ReturnType<typeof submit>>>;
  const at = (name) => join(install.folder, name);
  const onPostgres = () => ({ env: { SHONIN_HOME: at("team"), SHONIN_DATABASE_URL: postgres.url } });

  async function contentsOf(client, { id }) {
    const text = async (response) => (await response).text();
    return {
      task: await client.getTask(id),
      log: await text(client.log(id)),
      diff: await text(client.diff(id)),
    };
  }

  /** Starts over in an empty home, with nothing but the backup. */
  async function moveTo(oldHome, url, file) {
    await install.kill("SIGKILL");
    Object.assign(install.env, { SHONIN_DATABASE_URL: url });
    renameSync(install.home, at(oldHome));
    const restored = await install.cli(["restore", file]);
    expect(restored.all).toMatch(/Restored \d tasks/);
    await install.start();
  }

  beforeAll(async () => {
    [install, postgres] = await Promise.all([startInstall({ agent: standInBin }), startPostgres()]);
    const held = `test -e ${at("gate")} || { echo held; sleep 120; }; node check.js`;
    const [done, waiting, parked, running] = await Promise.all([
      submit(install, [], { files: filesWith(fixing) }),
      submit(install, [], { files: filesWith(fixing) }),
      submit(install, [], { files: filesWith("exit 1") }),
      submit(install, [], { files: filesWith(fixing), settings: { test: held, baseline: false } }),
    ]);
    tasks = { done, waiting, parked, running };
    await Promise.all([done.run(), waiting.settled(), parked.run()]);
    await running.approve();
    await running.printed("held");
    expect((await install.cli(["backup", "first"])).all).toContain("Saved 4 tasks");
  }, 120_000);
  afterAll(() => Promise.all([install.stop(), postgres.stop()]));

  test("only its owner can read a backup, and one that fails leaves the old file", async () => {
    expect(statSync(at("first")).mode & 0o777).toBe(0o600);
    const before = readFileSync(at("first"));
    const failed = await install.cli(["backup", "first"], { env: { SHONIN_TOKEN: "made-up" } });
    expect(failed.exitCode).toBe(1);
    expect(readFileSync(at("first")).equals(before)).toBe(true);
    expect(readdirSync(install.folder).filter((name) => name.endsWith(".tmp"))).toEqual([]);
  });

  test("refuses a file that is cut, damaged or newer, and a running daemon", async () => {
    const whole = readFileSync(at("first"));
    const edited = (edit) => gzipSync(edit(gunzipSync(whole).toString()));
    const cases = [
      [whole.subarray(0, -9), "not a whole backup"],
      [whole.map((byte, index) => (index === whole.length >> 1 ? ~byte : byte)), "not a whole backup"],
      [edited((text) => text.replace(/^\[.*\n/m, "")), "rows are missing"],
      ["", "not a whole backup"],
      [edited((text) => text.replace('"format":1', '"format":2')), "newer version"],
      [edited((text) => text.replace('"migrations":[', '"migrations":[9999999999999,')), "newer version"],
    ];
    for (const [bytes, cause] of cases) {
      writeFileSync(at("bad"), bytes);
      await expect(restore(at("bad"), { home: at("untouched"), url: undefined })).rejects.toThrow(cause);
    }
    expect(existsSync(at("untouched"))).toBe(false);
    expect((await install.cli(["restore", "first"])).all).toContain("A daemon is running");
  });

  test("later migrations apply on top of the rows, and one that fails undoes the restore", async () => {
    const folder = at("migrations");
    cpSync(migrationsFolder, folder, { recursive: true });
    const journal = JSON.parse(readFileSync(join(folder, "meta/_journal.json"), "utf8"));
    journal.entries.push({ tag: "later", when: 9999999999999 });
    writeFileSync(join(folder, "meta/_journal.json"), JSON.stringify(journal));
    const place = { home: at("later"), url: undefined };

    writeFileSync(join(folder, "later.sql"), "nonsense");
    await expect(restore(at("first"), place, folder)).rejects.toThrow("nonsense");
    writeFileSync(join(folder, "later.sql"), "alter table shonin.tasks rename state to phase");
    await restore(at("first"), place, folder);

    const database = await openDatabase({ folder: at("later/database") }, (query) => migrate(query, folder));
    onTestFinished(database.close);
    const { rows } = await database.queuePool.query("select phase from shonin.tasks order by phase");
    expect(rows.map(({ phase }) => phase)).toEqual(["awaiting_approval", "done", "needs_human", "verifying"]);
  });

  test("moves an install to Postgres and back, and its tasks go on", async () => {
    const firstToken = createClient({ url: () => install.url, token: install.token });
    const before = await contentsOf(firstToken, tasks.done);

    await moveTo("laptop", postgres.url, "first");
    writeFileSync(at("gate"), "");
    expect(await firstToken.status()).toMatchObject({ database: "postgres" });
    expect(await contentsOf(firstToken, tasks.done)).toEqual(before);
    expect((await tasks.parked.get()).state).toBe("needs_human");
    expect(await tasks.running.settled()).toMatchObject({ state: "done", verification: { kind: "server" } });
    const added = await submit(install, [], { files: filesWith(fixing) });
    await added.settled();
    expect((await firstToken.listTasks()).items[0].id).toBe(added.id);

    const refused = await install.cli(["restore", "first"], onPostgres());
    expect(refused.all).toContain("Expected an empty database");
    expect((await install.cli(["backup", "second"])).all).toContain("Saved 5 tasks");

    await moveTo("server", "", "second");
    expect(await firstToken.status()).toMatchObject({ database: "embedded" });
    expect(await contentsOf(firstToken, tasks.done)).toEqual(before);
    expect(await tasks.waiting.run()).toMatchObject({ state: "done", verification: { kind: "server" } });
  }, 180_000);
});
