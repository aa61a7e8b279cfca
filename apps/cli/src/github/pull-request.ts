import { cutMiddle } from "@shonin/core/text/cut";
import { gh } from "./gh.ts";
import type { Remotes } from "./remotes.ts";

export type PullRequest = { url: string; body: string; baseRefName: string };

type Listed = PullRequest & { isCrossRepository: boolean; headRepositoryOwner: { login: string } | null };

type Proposal = { branch: string; base: string; title: string; receipt: string; isDraft?: boolean };

const opening = "<!-- shonin receipt -->";
const closing = "<!-- end of shonin receipt -->";
/** GitHub takes 65,536 characters, and people add their own. */
const mostReceiptBytes = 56_000;

/** The open one, if any. Anyone's fork can have a branch of the same name. */
export async function findPullRequest(
  { head, url, forkOwner }: Remotes,
  branch: string,
): Promise<PullRequest | undefined> {
  const fields = "url,body,baseRefName,isCrossRepository,headRepositoryOwner";
  const flags = [`--repo=${url}`, `--head=${branch}`, "--state=open", `--json=${fields}`];
  const found: Listed[] = JSON.parse(await gh(head.root, ["pr", "list", ...flags]));
  return found.find(
    (pull) => (pull.isCrossRepository ? pull.headRepositoryOwner?.login : null) === forkOwner,
  );
}

/** Gives its URL. */
export function createPullRequest({ head, url, forkOwner }: Remotes, proposal: Proposal): Promise<string> {
  const { branch, base, title, receipt, isDraft } = proposal;
  const from = forkOwner === null ? branch : `${forkOwner}:${branch}`;
  const flags = [`--repo=${url}`, `--head=${from}`, `--base=${base}`, `--title=${title}`, "--body-file=-"];
  return gh(head.root, ["pr", "create", ...flags, ...(isDraft ? ["--draft"] : [])], marked(receipt));
}

/** Keeps whatever people have written around the receipt. */
export async function updateReceipt(root: string, pull: PullRequest, receipt: string): Promise<void> {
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
