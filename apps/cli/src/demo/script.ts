import type { ModelRequest, Reply } from "@shonin/scripted-model/server";

const plan = `\`median\` calls \`sort()\` with no comparator, which orders numbers as text.

1. In median.mjs, sort by value.
2. Change nothing else: median.test.mjs already covers this case.`;

const read: Reply = { tool: "Read", input: { file_path: "median.mjs" } };

const firstAttempt: Reply[] = [
  read,
  edit(".sort()", ".sort((a, b) => a - b)"),
  done("I fixed the sort order, and all tests pass."),
];

const secondAttempt: Reply[] = [
  read,
  edit(
    "  return sorted[middle];",
    "  if (sorted.length % 2 === 1) return sorted[middle];\n  return (sorted[middle - 1] + sorted[middle]) / 2;",
  ),
  done("I had not run the tests. An even count now gives the mean of the middle two."),
];

/** A model that claims success too early, and mends its work once it is shown the failure. */
export function demoScript({ prompt, step, tools }: ModelRequest): Reply {
  const isPlanning = !tools.includes("Edit");
  const attempt = prompt.includes("<test_run>") ? secondAttempt : firstAttempt;
  const replies = isPlanning ? [read, done(plan + answerToNote(prompt))] : attempt;
  return replies[step] ?? { text: "SHONIN: blocked The demo's script ends here." };
}

function answerToNote(prompt: string): string {
  const note = /<plan_sent_back_with_note>\n(.*)/.exec(prompt)?.[1];
  return note ? `\n\nYour note was "${note}". A real model would act on it; this script cannot.` : "";
}

function edit(before: string, after: string): Reply {
  return { tool: "Edit", input: { file_path: "median.mjs", old_string: before, new_string: after } };
}

function done(text: string): Reply {
  return { text: `${text}\n\nSHONIN: done` };
}
