import { expect, test } from "vitest";
import { defaultSettings } from "../project/settings.ts";
import { parseLifetime } from "./lifetime.ts";
import { createRateLimit } from "./rate.ts";
import { whyNotBase, whyNotSet } from "./settings.ts";

const member = { name: "member", role: "member" };

test("a member may repeat only the settings that change no command", () => {
  const allowed = Object.entries(defaultSettings)
    .filter(([key, value]) => whyNotSet(member, { [key]: value }, defaultSettings) === null)
    .map(([key]) => key);
  expect(allowed.sort().join(" ")).toBe(
    "agentTimeout budgetTokens budgetUsd effort maxAttempts memory model planEffort planModel testTimeout",
  );
});

test("a member can bring in a service neither by a setting nor by a base", () => {
  const services = { db: { command: "anything" } };
  expect(whyNotSet(member, { services }, defaultSettings)).toContain("Setting services");
  expect(whyNotBase(member, { ...defaultSettings, services }, defaultSettings)).toContain("(services)");
});

test.each([
  ["memory", "900M", "4G"],
  ["testTimeout", "90s", "1h"],
  ["budgetUsd", 2, 100],
])("a member may lower %s, and not raise it", (key, lower, higher) => {
  expect(whyNotSet(member, { [key]: lower }, defaultSettings)).toBeNull();
  expect(whyNotSet(member, { [key]: higher }, defaultSettings)).toContain(`${key} above`);
  expect(whyNotSet({ ...member, role: "approver" }, { [key]: higher }, defaultSettings)).toBeNull();
});

test("the rate limit counts each key apart, and starts again each second", () => {
  const { admit } = createRateLimit(2);
  expect([admit("a", 0), admit("a", 1), admit("a", 999), admit("b", 999), admit("a", 1000)]).toEqual([
    true,
    true,
    false,
    true,
    true,
  ]);
  expect(createRateLimit(0).admit("a", 0)).toBe(true);
});

test("a lifetime needs a unit and a length", () => {
  expect(["30d", "30", "0d", "-1h"].map(parseLifetime)).toEqual([2_592_000_000, null, null, null]);
});
