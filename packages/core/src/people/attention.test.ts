import { expect, test } from "vitest";
import { waitsFor } from "./attention.ts";
import { roles } from "./roles.ts";

test.each([
  ["a spent budget", { state: "needs_human", parked: { reason: "budget" } }, ["approver", "admin"]],
  ["findings", { state: "needs_human", parked: { reason: "evidence" } }, ["member", "approver", "admin"]],
  ["a refused merge", { state: "done", merge: { status: "refused" } }, ["approver", "admin"]],
  ["work under way", { state: "implementing" }, []],
])("a submitter is asked about %s only in a role that can decide it", (_name, task, expected) => {
  expect(roles.filter((role) => waitsFor({ name: "mel", role }, { createdBy: "mel", ...task }, {}))).toEqual(
    expected,
  );
});
