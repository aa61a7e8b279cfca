import type { Task } from "../api/task.ts";
import { cutMiddle } from "../text/cut.ts";
import type { TaskRecord } from "./record.ts";

const subjectLength = 72;
const maxBytes = 16 * 1024;

const coAuthors: Record<string, string> = {
  claude: "Claude <noreply@anthropic.com>",
  codex: "Codex <noreply@openai.com>",
};

/** The commit message in an agent's final answer, if it gave one. */
export function parseCommitMessage(answer: string): string | null {
  const end = answer.lastIndexOf("</commit_message>");
  const start = end === -1 ? -1 : answer.lastIndexOf("<commit_message>", end);
  if (start === -1) return null;
  return answer.slice(start + "<commit_message>".length, end).trim() || null;
}

/** The message of the commit that the agent's next snapshot replaces. Null if it replaces none. */
export function ownMessage({ commit, commitMessage, machine }: TaskRecord): string | null {
  return commit !== null && machine.parents?.includes(commit) ? null : commitMessage;
}

/** For an agent that wrote none: the request's first line, in whole words. */
export function messageFromRequest(request: string): string {
  const line = (/\S.*/.exec(request)?.[0] ?? "").trimEnd();
  if (line.length <= subjectLength) return line;
  const sentence = /^(.{20,72}?)[.!?] /.exec(line)?.[1];
  const words = /^(.{20,72}) /u.exec(line)?.[1] ?? [...line.slice(0, 200)].slice(0, subjectLength).join("");
  return `${sentence ?? words.replace(/[\s,;:]+$/, "")}\n\n${line}`;
}

/** Tidies a message as git would, and adds the trailers that name the agent and the task where they are missing. */
export function withTrailers(
  text: string,
  { id, settings: { agent } }: Pick<Task, "id" | "settings">,
): string {
  const lines = cutMiddle(text.replaceAll("\0", "").trim(), maxBytes)
    .split("\n")
    .map((line) => line.trimEnd());
  const coAuthor = coAuthors[agent];
  const credit = coAuthor ? `Co-authored-by: ${coAuthor}` : `Assisted-by: ${agent}`;
  const address = credit.split(" ").at(-1) ?? credit;
  const isCredited = lines.some(
    (line) => /^(co-authored|assisted)-by: /i.test(line) && line.endsWith(address),
  );
  const added = [!isCredited && credit, !lines.includes(taskTrailer(id)) && taskTrailer(id)].filter(Boolean);
  const paragraph = lines.lastIndexOf("");
  const endsInTrailers =
    paragraph > 0 && lines.slice(paragraph + 1).every((line) => /^(BREAKING CHANGE|[\w-]+): /.test(line));
  return [...lines, ...(endsInTrailers || added.length === 0 ? [] : [""]), ...added].join("\n");
}

export function taskTrailer(id: string): string {
  return `Shonin-Task: ${id}`;
}
