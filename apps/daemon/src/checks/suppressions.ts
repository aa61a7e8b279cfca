import { createInterface } from "node:readline";
import type { Audit } from "@shonin/core/api/evidence";
import { suppressionIn } from "@shonin/core/verification/suppressions";
import { streamGit } from "../git/run.ts";
import type { Sandbox } from "../workspace/sandbox.ts";

type Suppressions = NonNullable<Audit["suppressions"]>;

const mostListed = 50;
const longestLine = 2000;
const prose = /\.(md|mdx|rst|txt|adoc|snap)$/;

/** The comments that silence a check, and that the commit adds. One that only moved is not new. */
export async function findSuppressions(
  { mirror, base, redactor }: Sandbox,
  commit: string,
): Promise<Suppressions> {
  const args = [
    "-c",
    "core.quotePath=false",
    "diff-tree",
    "-r",
    "--patch",
    "--unified=0",
    "--find-renames",
    base.commit,
    commit,
  ];
  const added: Suppressions = [];
  const removed = new Map<string, number>();
  let [path, line, isInHunk] = ["", 0, false];
  for await (const text of createInterface({ input: streamGit({ gitDir: mirror.path }, args) })) {
    if (text.startsWith("diff --git ")) isInHunk = false;
    if (!isInHunk && text.startsWith("+++ ")) path = text.replace(/^\+\+\+ "?b\/|"?\t?$/g, "");
    const start = /^@@ \S+ \+(\d+)/.exec(text)?.[1];
    if (start !== undefined) [line, isInHunk] = [Number(start) - 1, true];
    if (!isInHunk || !/^[-+]/.test(text)) continue;
    if (text.startsWith("+")) line += 1;
    const found = prose.test(path) ? null : suppressionIn(text.slice(1, longestLine));
    if (found && text.startsWith("+")) added.push({ path, line, text: found });
    else if (found) removed.set(found, (removed.get(found) ?? 0) + 1);
  }
  const isMoved = ({ text }: Suppressions[number]): boolean =>
    (removed.set(text, (removed.get(text) ?? 0) - 1).get(text) ?? 0) >= 0;
  return added
    .filter((each) => !isMoved(each))
    .slice(0, mostListed)
    .map((each) => ({ ...each, text: redactor.redact(each.text) }));
}
