import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultSettings } from "../project/settings.ts";
import { fuzz, mutatedText } from "../testing/fuzz.ts";
import { shellFor } from "./ancestry.ts";
import { decideToolCall, NO_RULES } from "./decide.ts";

const samples = readFileSync(new URL("testing/guard.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line).command);
const pieces = "$( ) ( ` ' \" { } ${ (( [ [[ ] [: << ; | & > \\ = * + ? {1,99} {9..1} -- - % $$".split(" ");
const names = [" constructor ", " __proto__ ", " toString ", " --constructor ", " printf ", " sed "];

test("any command gets a decision, and any denial a short reason", () =>
  fuzz(
    500,
    fc.property(
      mutatedText(samples, [...pieces, ...names]),
      fc.constantFrom("any", "project"),
      (command, shell) => {
        const { allowed, reason } = decideToolCall({
          rules: NO_RULES,
          tool: "Bash",
          input: { command },
          cwd: "/repo",
          folder: "/repo",
          settings: { ...defaultSettings, shell },
          ancestry: [shellFor(command)],
        });
        expect(allowed || (reason.length > 0 && reason.length < 2000)).toBe(true);
      },
    ),
  ));
