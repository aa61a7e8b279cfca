import { join } from "node:path";
import { expect, test } from "vitest";
import { shoninHome } from "./home.ts";

test.each([
  [{ SHONIN_HOME: "/a", XDG_STATE_HOME: "/b" }, "/a"],
  [{ SHONIN_HOME: "state" }, join(process.cwd(), "state")],
  [{ SHONIN_HOME: "", XDG_STATE_HOME: "/b" }, "/b/shonin"],
  [{ XDG_STATE_HOME: "relative", HOME: "/c" }, "/c/.local/state/shonin"],
  [{ HOME: "/c" }, "/c/.local/state/shonin"],
])("%j gives %s", (env, expected) => {
  expect(shoninHome(env)).toBe(expected);
});
