import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { defaultSettings, projectOnlyKeys } from "@shonin/core/project/settings";
import { parseSettingsFile } from "@shonin/core/project/settings-file";
import { parse } from "unbash";
import { expect, test } from "vitest";
import { commands } from "../apps/cli/src/commands.ts";
import { buildProgram } from "../apps/cli/src/program.ts";
import { page, pages, root } from "./support/manual.ts";

const names = Object.values(commands).flatMap((entries) => entries.map(([name]) => name));
const blocksIn = (wanted) =>
  pages.flatMap(({ path, blocks }) =>
    blocks.filter(({ language }) => language === wanted).map(({ code }) => ({ path, code })),
  );

test.each(pages)("the links and anchors of $path lead somewhere", ({ path, links }) => {
  const broken = links.filter((link) => {
    if (/^https?:/.test(link)) return false;
    const [file, anchor] = link.split("#");
    const target = file ? join(dirname(path), file) : path;
    return anchor ? !page(target)?.anchors.includes(anchor) : !existsSync(join(root, target));
  });
  expect(broken).toEqual([]);
});

test("the README leads to every page", () => {
  const { links } = page("README.md");
  expect(pages.map(({ path }) => path).filter((path) => !links.includes(path))).toEqual(["README.md"]);
});

test.each(blocksIn("toml"))("the settings in $path can be read", ({ code }) => {
  expect(parseSettingsFile(code)).toEqual({ settings: expect.anything() });
});

test("every call of shonin in a shell block is one that the CLI takes", async () => {
  const calls = blocksIn("sh").flatMap(({ path, code }) => callsIn(code).map((args) => ({ path, args })));
  expect(calls.length).toBeGreaterThan(50);
  for (const { path, args } of calls)
    expect.soft(await usageError(args), `${path}: shonin ${args.join(" ")}`).toBeNull();
}, 180_000);

test("that check refuses a wrong command, flag or number of arguments", async () => {
  const wrong = callsIn("shonin lst; id=$(shonin list --al) && shonin project sett\nnpm start -- show a b");
  expect(await Promise.all(wrong.map(usageError))).toEqual([
    expect.stringContaining("unknown command"),
    expect.stringContaining("unknown option"),
    expect.stringMatching(/unknown command|too many arguments/),
    expect.stringContaining("too many arguments"),
  ]);
});

test("the CLI's page has every command", () => {
  const listed = page("docs/cli.md").spans.map((span) => span.split(" ")[0]);
  expect(names.filter((name) => !listed.includes(name))).toEqual([]);
});

test("the table of settings has every key, and no other", () => {
  const table = page("docs/settings.md").text.split("## Keys")[1].split("\n## ")[0];
  const listed = [...table.matchAll(/^\| `(\w+)` \|/gm)].map(([, key]) => key);
  expect(listed.sort()).toEqual([...Object.keys(defaultSettings), ...projectOnlyKeys].sort());
});

test("every SHONIN_ variable of the product is in the manual", () => {
  const sources = ["apps", "packages"]
    .flatMap((group) => readdirSync(join(root, group)).map((name) => join(root, group, name, "src")))
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)))
    .filter((file) => /(?<!\.test)\.ts$/.test(file) && !file.includes("/testing/"))
    .map((file) => readFileSync(file, "utf8"));
  const variables = (text) => text.match(/\bSHONIN_[A-Z_]+\b/g) ?? [];
  const used = sources.flatMap((text) => variables(text).filter((name) => !text.includes(`const ${name} =`)));
  const described = pages.flatMap(({ text }) => variables(text));
  expect(used).toContain("SHONIN_HOME");
  expect([...new Set(used)].filter((name) => !described.includes(name))).toEqual([]);
});

/** The arguments of each `shonin …` and `npm start -- …`, in pipes, lists and substitutions too. */
function callsIn(script) {
  const calls = [];
  JSON.stringify(parse(script), (_key, node) => {
    if (node?.type !== "Command" || !node.name) return node;
    const words = [node.name, ...node.suffix].flatMap(({ type, value }) =>
      type === "Redirect" ? [] : value,
    );
    if (words[0] === "shonin") calls.push(words.slice(1));
    if (words.slice(0, 3).join(" ") === "npm start --") calls.push(words.slice(3));
    return node;
  });
  return calls;
}

/** Parses as the CLI does, and runs nothing. */
async function usageError(args) {
  const program = await buildProgram(args);
  const disarm = (command) => {
    command.configureOutput({ writeErr: () => {}, outputError: () => {} });
    if (command.commands.length === 0 || command._actionHandler) command.action(() => {});
    command.commands.forEach(disarm);
  };
  disarm(program);
  return program.parseAsync(args, { from: "user" }).then(
    () => null,
    (error) => error.message,
  );
}
