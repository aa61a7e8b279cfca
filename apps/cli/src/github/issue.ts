import { UsageError } from "../exit.ts";
import { gh } from "./gh.ts";

type Issue = { title: string; body: string; url: string };

/** `issue` is a number in the repository of that checkout, or the URL of any issue. */
export async function promptFromIssue(repo: string, issue: string): Promise<string> {
  if (!/^(#?\d+|https?:\/\/\S+)$/.test(issue)) {
    throw new UsageError(`--issue must be an issue's number or URL; got "${issue}".`);
  }
  const found = await gh(repo, ["issue", "view", issue.replace(/^#/, ""), "--json", "title,body,url"]);
  const { title, body, url }: Issue = JSON.parse(found);
  return [title, body.replaceAll("\r\n", "\n").trim(), `From ${url}`].filter(Boolean).join("\n\n");
}
