import { expect, test } from "vitest";
import { messageTypeOf } from "./message.ts";

test.each([
  [{ status: "refused" }, "task.merge_refused"],
  [{ status: "refused", needsSignature: true }, null],
  [{ status: "merged" }, null],
])("a merge that ends as %o is sent as %s", (outcome, type) => {
  expect(messageTypeOf([{ type: "merge_finished", message: "So.", ...outcome }])).toBe(type);
});
