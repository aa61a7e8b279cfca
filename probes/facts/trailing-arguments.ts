import { realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Command } from "@shonin/host/run/types";
import type { Context } from "../context.ts";
import type { Finding, Probe } from "../probe.ts";
import { versionOf } from "../tools.ts";

const SCRIPT = "printf '[%s]' first && printf '[%s]' last";
const ARGS = ["--filter=Foo", "two words"];
const DROPPED = "[first][last]";
const ON_LAST = "[first][last][--filter=Foo][two words]";

const CASES: { name: string; argv: Command["argv"]; expected: string }[] = [
  { name: "sh -c 'A && B' sh ARGS", argv: ["sh", "-c", SCRIPT, "sh", ...ARGS], expected: DROPPED },
  {
    name: `sh -c 'A && B "$@"' sh ARGS`,
    argv: ["sh", "-c", `${SCRIPT} "$@"`, "sh", ...ARGS],
    expected: ON_LAST,
  },
  { name: "npm test -- ARGS", argv: ["npm", "test", "--silent", "--", ...ARGS], expected: ON_LAST },
];

export const trailingArguments: Probe = {
  name: "trailing-arguments",
  fact: 'Trailing arguments reach only the last command of a compound script; `sh -c` drops them without "$@".',
  async run(context: Context): Promise<Finding> {
    const tool = `${await versionOf(context, "npm")}, and sh as ${await realpath("/bin/sh")}`;
    await writeFile(join(context.folder, "package.json"), JSON.stringify({ scripts: { test: SCRIPT } }));
    const finding: Finding = { tool, saw: [], holds: true };
    for (const { name, argv, expected } of CASES) {
      const { stdout } = await context.run(argv, { env: { npm_config_update_notifier: "false" } });
      finding.saw.push(`${name}: ${stdout}`);
      finding.holds &&= stdout === expected;
    }
    return finding;
  },
};
