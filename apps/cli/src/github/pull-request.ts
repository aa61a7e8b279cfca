import { cutMiddle } from "@shonin/core/text/cut";
import { gh } from "./gh.ts";
import type { Destination } from "./push.ts";

export type PullRequest = { url: string; body: string; baseRefName: string; isCrossRepository: boolean };

type Proposal = { branch: string; base: string; title: string; receipt: string; isDraft?: boolean };

const opening = "<!-- shonin receipt -->";
const closing = "<!-- end of shonin receipt -->";
/** GitHub takes 65,536 characters, and people add their own. */
const mostReceiptBytes = 56_000;

/** The open one, if any. Anyone's fork can have a branch of the same name. */
export async function findPullRequest(remote: Destination, branch: string): Promise<PullRequest | undefined> {
  const flags = [`--head=${branch}`, "--state=open", "--json=url,body,baseRefName,isCrossRepository"];
  const found: PullRequest[] = JSON.parse(await gh(remote.root, ["pr", "list", ...remote.ghFlags, ...flags]));
  return found.find(({ isCrossRepository }) => !isCrossRepository);
}

/** Gives its URL. */
export function createPullRequest(remote: Destination, proposal: Proposal): Promise<string> {
  const { branch, base, title, receipt, isDraft } = proposal;
  const flags = [`--head=${branch}`, `--base=${base}`, `--title=${title}`, ...(isDraft ? ["--draft"] : [])];
  return gh(remote.root, ["pr", "create", ...remote.ghFlags, ...flags, "--body-file=-"], marked(receipt));
}

/** Keeps whatever people have written around the receipt. */
export async function updateReceipt(
  { root }: Destination,
  pull: PullRequest,
  receipt: string,
): Promise<void> {
  const [start, end] = [pull.body.indexOf(opening), pull.body.lastIndexOf(closing)];
  const body =
    start !== -1 && end > start
      ? pull.body.slice(0, start) + marked(receipt) + pull.body.slice(end + closing.length)
      : `${pull.body}\n\n${marked(receipt)}`.trimStart();
  if (body === pull.body) return;
  // `gh pr edit` also reads projects and teams, which many tokens may not.
  const { hostname, pathname } = new URL(pull.url);
  const path = `repos${pathname.replace(/\/pull\/(\d+)$/, "/pulls/$1")}`;
  await gh(
    root,
    ["api", path, `--hostname=${hostname}`, "--method=PATCH", "--input=-"],
    JSON.stringify({ body }),
  );
}

function marked(receipt: string): string {
  return [opening, cutMiddle(receipt.trim(), mostReceiptBytes), closing].join("\n\n");
}
