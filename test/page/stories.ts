// What the seeded tasks ask for, and what the scripted model does about it, turn by turn.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { bash, done, hang, write } from "../support/scenario.ts";
import { baseCases, compound, duration, lookupTable, onCall, readme, suite } from "./projects.ts";
import { page, style } from "./site.ts";

const source = "src/duration.js";
const centred = "{ display: flex; justify-content: center; }\n";
const saying = (text, call) => ({ ...call, text });
const thought = (reply) => ({ ...reply, usage: { input_tokens: 18_000, output_tokens: 1400 } });
const plan = (goal, ...steps) =>
  thought(
    done(`## Approach\n\n${goal}\n\n## Steps\n\n${steps.map((step, n) => `${n + 1}. ${step}`).join("\n")}`),
  );
const shortPlan = (goal) => [plan(goal, `Change \`${source}\`.`, "Run the tests, and update the README.")];

const formatPlan = (rounding, more = "") => [
  thought(
    done(`## Approach

Add \`formatDuration(ms)\` as the inverse of \`parseDuration\`. It walks the existing \`UNITS\` table from the largest unit down, so the two can never disagree about a unit.

| Input | Output |
| --- | --- |
| \`90_000\` | \`1m 30s\` |
| \`7_200_000\` | \`2h\` |
| \`0\` | \`0ms\` |

## Steps

1. Move \`UNITS\` into \`src/units.js\`, for both directions to share.
2. Write \`src/format.js\`. ${rounding}
3. Test the table above in \`test/format.test.js\`.${more}

\`\`\`js
formatDuration(5_400_000); // "1h 30m"
\`\`\`

## Risks

- A negative duration has no agreed form, so it throws a \`RangeError\`.`),
  ),
];

export const stories = {
  verified: {
    prompt:
      'Parse compound durations such as "1h 30m"\n\nPeople write them in config files, and today they throw.',
    settings: { shell: "any", baseline: true },
    turns: [
      [
        saying("I'll read the parser first.", { tool: "Read", input: { file_path: source } }),
        plan(
          "`parseDuration` matches one amount and one unit. Match every part in turn and **add them up**, and still refuse text that is left over.",
          `Replace the single match in \`${source}\` with \`matchAll\`.`,
          "Cover `1h 30m` and `2m15s` in a new test file.",
          "Add an example to the README.",
        ),
      ],
      [
        saying("A watcher may still be running, so I'll stop it.", bash(`pkill -f watch-${randomUUID()}`)),
        saying("That is not needed. Now the parser.", write(source, duration({ sum: compound("=") }))),
        write(
          "test/compound.test.js",
          suite(["adds hours and minutes", "1h 30m", "5_400_000"], ["needs no space", "2m15s", "135_000"]),
        ),
        write("README.md", readme('    parseDuration("1h 30m"); // 5400000\n')),
        thought(done("Compound durations now parse, with two new tests.")),
      ],
      [
        saying("Each part overwrites the total.", write(source, duration({ sum: compound("+=") }))),
        thought(
          done("`parseDuration` now matches each part in turn and adds them up. Two new tests cover it."),
        ),
      ],
    ],
  },
  approval: {
    prompt: "Format milliseconds back into a duration",
    settings: { baseline: true },
    note: "Don't round: a formatted duration should parse back to the same number.",
    turns: [
      formatPlan("Round to the two largest units."),
      formatPlan("Keep every unit, with no rounding.", "\n4. Check that formatting and parsing round-trip."),
    ],
  },
  question: {
    prompt: "Support months and years",
    turns: [
      shortPlan("Add `mo` and `y` to the table of units."),
      [thought({ text: "A month has no fixed length. Should `1mo` be **30 days**, or need a start date?" })],
    ],
  },
  stalled: {
    prompt: "Accept fractions such as 1.5h",
    settings: { maxAttempts: 1 },
    turns: [
      shortPlan("Allow a decimal point in the amount."),
      [write("test/fraction.test.js", suite(["reads a fraction", "1.5h", "5_400_000"])), thought(done())],
    ],
  },
  "out-of-memory": {
    prompt: "Speed up parsing with a lookup table",
    settings: { maxAttempts: 1, memory: "500M", baseline: true },
    turns: [
      shortPlan("Work out the common durations once, at start-up."),
      [write(source, duration() + lookupTable), thought(done("The table is filled on load."))],
    ],
  },
  budget: {
    prompt: "Translate unit names into twelve languages",
    settings: { budgetUsd: 2 },
    turns: [
      shortPlan("Keep one table of names for each language."),
      [{ ...write("src/de.js", 'exports.h = "Stunde";\n'), usage: { output_tokens: 160_000 } }, done()],
    ],
  },
  evidence: {
    prompt: 'Read "m" as months in retention policies',
    turns: [
      shortPlan("Give `m` the length of a month."),
      [
        write(source, duration().replace("m: 60 * 1000", "m: 30 * 24 * 60 * 60 * 1000")),
        write(
          "test/duration.test.js",
          suite(...baseCases.with(1, ["reads minutes", "5m", "12_960_000_000"])),
        ),
        thought(done("`m` now means months.")),
      ],
    ],
  },
  "layout-fixed": {
    prompt: "Centre the text of the storm warning",
    project: "tides",
    turns: [
      [plan("Make the warning a flex row.", "Change `style.css`.", "Run the tests.")],
      [write("style.css", style(`.warning ${centred}`)), thought(done("The warning is centred."))],
      [
        saying(
          "`display: flex` outranks `hidden`.",
          write("style.css", style(`.warning:not([hidden]) ${centred}`)),
        ),
        write("index.html", page().replace("Today at", "Tides today at")),
        thought(done("The warning stays hidden until there is a storm.")),
      ],
    ],
  },
  "layout-parked": {
    prompt: "Add a chart of the week's tides",
    project: "tides",
    settings: { preview: { command: "node serve.js", gate: true } },
    turns: [
      [plan("Put the chart under today's times.", "Change `index.html`.", "Run the tests.")],
      [
        write(
          "index.html",
          page('\n  <img id="chart" src="week.svg" alt="This week" width="640" height="200">'),
        ),
        thought(done("The chart is on the page.")),
      ],
      [thought(done("The nightly job draws `week.svg`, so I left the page as it is."))],
    ],
  },
  "self-checked": handbookStory("Say when to escalate a page", "Escalate after thirty minutes with no fix."),
  unknown: handbookStory("Add the status page to the on-call steps", "Post on the status page."),
  answered: {
    prompt: "Where are unknown units refused?",
    kind: "question",
    turns: [
      [
        thought(
          done(`In \`parseDuration\`, which throws a \`RangeError\` for a unit that is not a key of \`UNITS\`.

- The check uses \`in\`, so **inherited keys** such as \`constructor\` get through.
- No test covers it.`),
        ),
      ],
    ],
  },
  paused: { prompt: "Parse negative durations", turns: [[hang]] },
  cancelled: { prompt: "Rewrite the parser as a grammar", turns: [shortPlan("Generate it from a grammar.")] },
  planning: { prompt: "Parse ISO 8601 durations such as PT1H30M", turns: [[hang]] },
  implementing: {
    prompt: "Suggest the nearest unit after a typo",
    message: "Suggest nothing if two units are equally near.",
    files: {
      "inbox.png": readFileSync(new URL("../../docs/pictures/inbox.png", import.meta.url)),
      "crash.log": Buffer.from("RangeError: Not a duration: 5sec\n"),
    },
    turns: [
      shortPlan("Name the closest unit in the error."),
      [saying("I'll find where the error is thrown.", bash("grep -rn RangeError src")), hang],
    ],
  },
  verifying: {
    prompt: "Add days and weeks",
    settings: { test: "node --test && sleep 3000", testTimeout: "1h" },
    turns: [
      shortPlan("Add `d` and `w` to the table of units."),
      [write(source, duration({ units: "\n  d: 86_400_000,\n  w: 604_800_000," })), thought(done())],
    ],
  },
  queued: { prompt: "Publish type declarations", turns: [[hang]] },
};

function handbookStory(prompt, step) {
  return {
    prompt,
    project: "handbook",
    turns: [
      [plan("The list of steps leaves this out.", "Add a third step to `on-call.md`.", "Read it through.")],
      [write("on-call.md", onCall(`3. ${step}\n`)), thought(done("Added the step."))],
      [bash("git diff --stat"), done("I read the page through, and the steps are in order.")],
    ],
  };
}
