import type { Settings } from "./settings.ts";

const node = ["node", "npm", "npx", "tsc", "tsx", "vitest", "jest", "mocha", "eslint", "prettier", "biome"];
const python = ["python", "python3", "pip", "pip3", "pytest", "django-admin", "ruff", "mypy", "black"];

/** Naming one of `programs` allows all of them, and `also`. */
const toolchains: { programs: string[]; also?: string[] }[] = [
  { programs: node },
  { programs: ["pnpm", "pnpx"], also: node },
  { programs: ["yarn"], also: node },
  { programs: ["bun", "bunx"], also: node },
  { programs: ["deno"] },
  { programs: python },
  { programs: ["uv", "uvx"], also: python },
  { programs: ["poetry"], also: python },
  { programs: ["tox"], also: python },
  { programs: ["cargo", "rustc", "rustfmt"] },
  { programs: ["go", "gofmt"] },
  { programs: ["php", "composer", "phpunit", "pest", "phpstan"] },
  { programs: ["make"], also: ["cc", "c++", "gcc", "g++", "clang", "clang++"] },
  { programs: ["cmake", "ctest", "ninja"], also: ["make"] },
  { programs: ["ruby", "bundle", "rake", "rspec", "rails"] },
  { programs: ["mvn", "mvnw", "gradle", "gradlew", "java", "javac"] },
  { programs: ["dotnet"] },
  { programs: ["mix", "elixir"] },
];

const wrappers = new Set([
  "env",
  "sh",
  "exec",
  "time",
  "timeout",
  "nice",
  "cross-env",
  "corepack",
  "xvfb-run",
]);

/**
 * The programs that the agent may run under `shell = "project"`. Only language toolchains count:
 * a setup command that names `curl`, `docker` or `rm` does not hand those to the agent.
 * Where the commands name none, as with `./test.sh` or no tests at all, any of them may be the project's.
 */
export function toolchainCommands(settings: Pick<Settings, "test" | "setup" | "build">): string[] {
  const named = [settings.test, settings.setup, settings.build].flatMap((line) =>
    line ? programsIn(line) : [],
  );
  const allowed = named.flatMap((name) => {
    const unversioned = name.replace(/^(python|pip|php)[\d.]+$/, "$1");
    const toolchain = toolchains.find(({ programs }) => programs.includes(unversioned));
    return toolchain ? [name, ...toolchain.programs, ...(toolchain.also ?? [])] : [];
  });
  return [...new Set(allowed.length > 0 ? allowed : toolchains.flatMap(({ programs }) => programs))];
}

function programsIn(line: string): string[] {
  const programs: string[] = [];
  let expectsProgram = true;
  for (const word of line.match(/[;&|()\n]|(?:"[^"]*"|'[^']*'|[^\s;&|()"'])+/g) ?? []) {
    // `python -m tox` names tox.
    if (/^[;&|()\n]$/.test(word) || (word === "-m" && programs.at(-1)?.startsWith("python")))
      expectsProgram = true;
    else if (expectsProgram && !wrappers.has(word) && !/^(\w+=|[-\d])/.test(word)) {
      programs.push(word.replace(/["']/g, "").replace(/^.*\//, ""));
      expectsProgram = false;
    }
  }
  return programs;
}
