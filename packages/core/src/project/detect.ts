import { detectCargo } from "./detectors/cargo.ts";
import { detectComposer } from "./detectors/composer.ts";
import { detectGo } from "./detectors/go.ts";
import { detectMake, makefiles } from "./detectors/make.ts";
import { detectNode } from "./detectors/node.ts";
import { detectPython, pythonFiles } from "./detectors/python.ts";
import type { Detection, Repository } from "./detectors/repository.ts";
import type { SettingsPatch } from "./settings.ts";

/** The root files whose contents `detectSettings` reads. For any other file, the name is enough. */
export const detectionFiles: string[] = [
  "package.json",
  "composer.json",
  "Cargo.toml",
  "go.mod",
  ...pythonFiles,
  ...makefiles,
];

export function detectSettings(repo: Repository): SettingsPatch {
  const found = [detectComposer, detectCargo, detectGo, detectPython, detectNode].flatMap(
    (detect) => detect(repo) ?? [],
  );
  // A Makefile's test target usually wraps the commands above, which would then run twice.
  const make = found.some(({ test }) => test) ? null : detectMake(repo);
  if (make) found.push(make);
  const test = combine(found, "test");
  const setup = combine(found, "setup");
  return { ...(test ? { test } : {}), ...(setup ? { setup } : {}) };
}

function combine(found: Detection[], key: "test" | "setup"): string {
  return found.flatMap((detection) => detection[key] ?? []).join(" && ");
}
