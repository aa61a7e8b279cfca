import { describe, expect, test } from "vitest";
import { markItem } from "./mark.ts";
import { promptFor } from "./prompt.ts";
import { readBacklog } from "./read.ts";
import { withoutMarkup } from "./wording.ts";

const read = (content) => readBacklog("todo.md", Buffer.from(content));
const texts = (content) => read(content).items.map(({ text }) => text);
const ref = (text, nth = 0) => ({ file: "todo.md", text, nth });
const mark = (base, edited, how, item = ref("Two")) =>
  Buffer.from(markItem(Buffer.from(base), edited === null ? null : Buffer.from(edited), item, how));

const file = (box = " ", suffix = "") => `- [X] 一つ目 é\n- [${box}] Two${suffix}  \n  more\n- [ ] שלוש\n`;
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");

const ways = {
  plain: (text) => text,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  CR: (text) => text.replaceAll("\n", "\r"),
  "mixed endings": (text) => text.replace("\n", "\r").replace("\n", "\r\n").trimEnd(),
  BOM: (text) => `\uFEFF${text}`,
  "UTF-16LE": utf16,
  "UTF-16BE": (text) => utf16(text).swap16(),
  "invalid UTF-8": (text) => Buffer.concat([Buffer.from(text), Buffer.from([10, 0xe9, 10, 0xff])]),
  stars: (text) => text.replaceAll("- ", "* "),
  pluses: (text) => text.replaceAll("- ", "+ "),
  numbers: (text) => text.replaceAll("- ", "1) "),
  tabs: (text) => text.replaceAll("- ", "-\t").replaceAll("] ", "]\t"),
  "no-break spaces": (text) => text.replaceAll("- ", "-\u00a0").replaceAll("] ", "]\u00a0"),
  "other spaces": (text) => text.replaceAll("- ", "\u200b\u00a0-\u3000").replaceAll("] ", "]\u2009"),
  "front matter": (text) => `---\ntags:\n- [ ] no\n---\n${text}`,
  "rules around it": (text) => `---\n${text}\n---\n`,
};

describe.each(Object.entries(ways))("a file saved with %s", (_name, save) => {
  test("reads the same", () => {
    const items = read(save(file())).items.map(({ text, status }) => `${status} ${text}`);
    expect(items).toEqual(["done 一つ目 é", "open Two", "open שלוש"]);
  });

  test.each([
    ["done", file("x")],
    ["self", file(" ", " (self-checked)")],
    ["none", file()],
  ])("is marked %s, and no other byte changes", (how, expected) => {
    const base = save(file());
    expect(mark(base, base, how)).toEqual(Buffer.from(save(expected)));
    expect(mark(base, save(file("x", " (self-checked)")), how)).toEqual(Buffer.from(save(expected)));
  });
});

test.each([
  "```\n- [ ] no\n```",
  "~~~md\n```\n- [ ] no\n~~~",
  "Text\n\n    - [ ] no",
  "<!--\n\n- [ ] no\n\n-->",
  "- Plain\n  ```\n  - [ ] no\n  ```",
  "- [x](https://example.com)\n- [ ]\n\n[ ] no",
])("%j holds no item", (text) => {
  expect(texts(`${text}\n\n- [ ] yes`)).toEqual(["yes"]);
});

test("an item has its headings, its plain parents and all that is nested in it", () => {
  const { items } = read("# A\n## Old\n## B\n- Group\n  - [ ] Do\n    - [ ] part\n\n    text\n- [ ] Next\n");
  expect(items).toMatchObject([
    { line: 5, number: 1, headings: ["A", "B", "Group"], body: "- [ ] Do\n  - [ ] part\n\n  text" },
    { line: 9, number: 2, headings: ["A", "B"] },
  ]);
  expect(promptFor(items[0])).toMatch(/^Do\n\n.*"A" > "B" > "Group".*- \[ \] part.*the server ticks/s);
});

test("what cannot be read is refused, and a likely slip is named", () => {
  expect(read("x".repeat(300_000)).error).toContain("limit of 256 KiB");
  expect(read("- [ ] a\n".repeat(2001)).error).toContain("2001 items");
  expect(read(Buffer.from("- [ ] a", "utf16le")).error).toContain("Save it as UTF-8");
  expect(read(Buffer.from("- [ ] é", "latin1")).notices[0]).toContain("todo.md:1 is not valid UTF-8");
  expect(read("- [ ] a\n-[ ] b").notices[0]).toContain("todo.md:2 is no item");
  expect(read("#\u00a0A\n- [ ] a").notices[0]).toContain("todo.md:1 is no heading");
});

test("every line that is nearly an item is named, up to a limit", () => {
  const near = [
    "1.[ ] a",
    "- [  ] a",
    "-\u200b[ ] a",
    "•\u00a0[ ] a",
    "- [ ]a",
    `${"\u00a0".repeat(8)}- [ ] a`,
  ];
  const { items, notices } = read(near.join("\n\nText\n\n"));
  expect(items).toEqual([]);
  expect(notices.map((notice) => notice.split(" ")[0])).toEqual(near.map((_, n) => `todo.md:${4 * n + 1}`));
  expect(read("-[ ] a\n".repeat(25)).notices.slice(20)).toEqual(["todo.md has 5 more like that."]);
  expect(read("```\n- [ ] a\n```\n- [x](url)").notices).toEqual([]);
});

test("an agent's edits are kept, and its ticks are undone", () => {
  const base = "- [X] One\n- [ ] Two\n  - [ ] part\n- [ ] Three (self-checked)\n";
  const edited = "- [x] New\n- [ ] One\n- [x] Two\n  - [x] part\n  Note\n- [x] Three\n";
  expect(String(mark(base, edited, "done"))).toBe(
    "- [ ] New\n- [X] One\n- [x] Two\n  - [ ] part\n  Note\n- [ ] Three (self-checked)\n",
  );
});

test("items with the same text are told apart", () => {
  const base = "- [ ] Two\n- [ ] Two\n";
  expect(String(mark(base, base, "done", ref("Two", 1)))).toBe("- [ ] Two\n- [x] Two\n");
});

test("an item that the agent lost comes back from the base", () => {
  for (const edited of [null, "- [x] Reworded\n", "```\n- [x] Two\n"])
    expect(String(mark("- [ ] Two\n", edited, "done"))).toBe("- [x] Two\n");
  expect(String(mark("base", "edited", "done"))).toBe("edited");
  expect(String(mark("base", null, "done"))).toBe("base");
});

test.each([
  ["Quote the fields\n  that hold a comma", "Quote the fields that hold a comma"],
  ["Export as JSON,\n  CSV or XML.\n  Keep the order.", "Export as JSON, CSV or XML."],
  [`${"word ".repeat(14)}in\n  UTC`, `${"word ".repeat(14)}in UTC`],
  ["Export a report\n  Quote the fields.", "Export a report"],
  ["Export (self-checked)\n  a report\n\n  and more", "Export a report"],
])("the title of %j ends with its sentence", (item, title) => {
  const [found] = read(`- [ ] ${item}\n`).items;
  expect([found.title, promptFor(found).split("\n")[0]]).toEqual([title, title]);
});

test("a terminal gets a title without its markup, and with its code, names and globs", () => {
  expect(withoutMarkup("**Read** the _old_ [guide](a.md)")).toBe("Read the old guide");
  const plain = "Rename `__init__` and a_b_c in src/**/*.ts, 2 * 3 * 4";
  expect(withoutMarkup(plain)).toBe(plain);
});
