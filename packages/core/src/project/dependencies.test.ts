import { expect, test } from "vitest";
import { isSetupInput } from "./dependencies.ts";

test("manifests and lock files count at any depth, and nothing else does", () => {
  const inputs = [
    "package.json",
    "a/b/Cargo.lock",
    "requirements-dev.txt",
    "requirements/ci.txt",
    "patches/a.patch",
  ];
  const others = ["src/index.ts", "my-package.json", "notes.txt", "docs/requirements.md", "test/a.patch"];
  expect([...inputs, ...others].filter(isSetupInput)).toEqual(inputs);
});
