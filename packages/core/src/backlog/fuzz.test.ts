import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzz, mutatedText } from "../testing/fuzz.ts";
import { markItem } from "./mark.ts";
import { readBacklog } from "./read.ts";

const sample = `---
title: Plan
---
# Now
- [ ] First
  - [x] a detail
- [x] Second [link](a)
* [ ] Third (self-checked)
> 1. [ ] Quoted
- Group
  - [ ] First
\`\`\`
- [ ] code
\`\`\`
`;
const pieces = ["[ ] ", "[x] ", "- ", "\n- [ ] ", "[", "]", "> ", "```", "---", " (self-checked)", "é"];
const text = mutatedText([sample, "- [ ] a\n- [ ] a\n"], pieces);
const encoders = [(file) => Buffer.from(file), (file) => Buffer.from(`\ufeff${file}`, "utf16le")];
const itemsIn = (bytes) => readBacklog("a.md", bytes).items ?? [];
const statuses = (items) => items.map(({ text, nth, status }) => ({ text, nth, status }));

test("a mark changes the status of its item, and nothing else", () =>
  fuzz(
    100,
    fc.property(text, fc.constantFrom(...encoders), (file, encode) => {
      const base = encode(file);
      const items = itemsIn(base);
      for (const item of items.filter(({ status }) => status === "open")) {
        expect(base.equals(markItem(base, base, item, "none"))).toBe(true);
        for (const [mark, status] of Object.entries({ done: "done", self: "self_checked" }))
          expect(statuses(itemsIn(markItem(base, base, item, mark)))).toEqual(
            statuses(items.map((each) => (each === item ? { ...each, status } : each))),
          );
      }
    }),
  ));

test("no edit by the agent ticks an item", () =>
  fuzz(
    100,
    fc.property(text, (edited) => {
      const base = Buffer.from(sample);
      const marked = itemsIn(markItem(base, Buffer.from(edited), itemsIn(base)[0], "none"));
      const allowed = { done: ["Second [link](a)", "a detail"], self_checked: ["Third"] };
      for (const { text, status } of marked) if (status !== "open") expect(allowed[status]).toContain(text);
    }),
  ));

test.each(["\u00a0", "\u3000"])(
  "an item that ends in %j is the same item once it is self-checked",
  (space) => {
    const base = Buffer.from(`- [ ] First${space}\n`);
    expect(statuses(itemsIn(markItem(base, base, itemsIn(base)[0], "self")))).toEqual([
      { text: "First", nth: 0, status: "self_checked" },
    ]);
  },
);
