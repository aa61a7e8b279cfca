import { expect, test } from "vitest";
import { defaultSettings } from "./settings.ts";
import { toolchainCommands } from "./toolchain.ts";

test.each([
  ["npm test", ["node", "npm", "npx", "tsc"]],
  ['A="b c" timeout 60 pnpm test', ["pnpm", "node"]],
  ["cd api && .venv/bin/python3.12 -m pytest", ["python3.12", "python", "pip", "pytest"]],
  ["(cd api && sh ./mvnw -B clean test) && npm test", ["mvn", "java", "npm"]],
  ['.venv/bin/python -m tox; VIRTUAL_ENV="$PWD/.venv" poetry install', ["tox", "poetry", "pytest"]],
  ["vendor/bin/phpunit; cargo test", ["php", "composer", "cargo"]],
])("%s allows its toolchain", (test, programs) => {
  expect(toolchainCommands({ ...defaultSettings, test })).toEqual(expect.arrayContaining(programs));
});

test("other programs, and words that are only arguments, allow nothing", () => {
  const settings = {
    test: 'docker run go "a; npm b"; deno test',
    setup: "curl x | sh && rm y",
    build: false as const,
  };
  expect(toolchainCommands(settings)).toEqual(["deno"]);
});

test("a project that names no toolchain may use any", () => {
  const allowed = toolchainCommands({ test: "./test.sh", setup: "curl x | sh", build: false });
  expect(allowed).toEqual(expect.arrayContaining(["node", "python3", "cargo"]));
  expect(allowed).not.toContain("curl");
});
