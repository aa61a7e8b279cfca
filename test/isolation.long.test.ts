import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { claudeBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { canIsolate } from "./support/needs.ts";
import { bash, done, plans, submit, sum, write } from "./support/scenario.ts";

test.skipIf(!canIsolate())(
  "claude works from its usual folder, and a park names the `access` that mends it",
  async () => {
    const install = await startInstall({ agent: claudeBin, env: { CLAUDE_CONFIG_DIR: undefined } });
    onTestFinished(() => install.stop());
    const at = (path) => join(install.env.HOME, path);
    mkdirSync(at(".ssh"));
    writeFileSync(at(".ssh/id_ed25519"), "made-up");

    const overreach = bash("cat ~/.ssh/id_ed25519; echo '{}' > ~/.claude/settings.json; mkdir ~/.tool");
    const gaveUp = ({ toolResults }) => ({ text: `${toolResults[0]}\n\nSHONIN: blocked` });
    const task = await submit(install, [plans(), [overreach, gaveUp], [write("sum.js", sum.fixed), done()]], {
      settings: { shell: "any", setup: "mkdir -p ~/data && echo set up > ~/data/log", baseline: false },
    });

    expect((await task.run()).parked).toMatchObject({
      reason: "setup",
      message: expect.stringContaining('`access = { write = ["~/data"] }`'),
    });
    const { parked } = await task.reply({ settings: { access: { write: ["~/data"] } } });
    expect(parked.message).toMatch(
      /id_ed25519: No such file.*settings\.json: Read-only.*write = \["~\/\.tool"\]/s,
    );
    expect(existsSync(at(".tool"))).toBe(false);

    expect(await task.reply({ text: "Do without." })).toMatchObject({ state: "done" });
    expect(readFileSync(at("data/log"), "utf8")).toBe("set up\n");
    expect((await task.turn(2)).transcript).toContain("mkdir ~/.tool");
  },
);
