import { expect, test } from "vitest";
import { isSameRepository } from "./same-repository.ts";

test.each([
  ["git@example.com:team/app.git", true],
  ["ssh://git@Example.com:2222/team/app", true],
  ["https://(hidden)@example.com/team/app.git/", true],
  ["https://example.com/team/app-two", false],
  ["https://example.org/team/app", false],
  ["/team/app", false],
])("%s is https://example.com/team/app: %s", (address, isSame) => {
  expect(isSameRepository(address, "https://example.com/team/app")).toBe(isSame);
});
