import type { StartBacklog } from "@shonin/core/api/backlog";
import { plural } from "@shonin/core/text/plural";
import { UsageError } from "../exit.ts";
import { backlogNotices, backlogPath } from "../repository/backlog-path.ts";
import type { Located } from "../repository/locate.ts";

export type FromOptions = { item?: number; all?: boolean; base?: string };

type Picked = Pick<StartBacklog, "file" | "line" | "text" | "all">;

/** What `--from`, `--item` and `--all` ask of the server. */
export async function pickItems(
  { daemon, project, root }: Located,
  from: string,
  { item: number, all, base }: FromOptions,
): Promise<{ picked: Picked; notices: string[] }> {
  const [, typed = from, line] = /^(.+):([1-9]\d{0,8})$/.exec(from) ?? [];
  if (line !== undefined && number !== undefined) throw new UsageError("Give FILE:LINE or --item, not both.");
  const file = await backlogPath(root, typed);
  const [{ files, items }, notices] = await Promise.all([
    daemon.client.backlog(project.id, { file, base }),
    backlogNotices(root, file),
  ]);
  if (number === undefined) return { picked: { file, line: line ? Number(line) : undefined, all }, notices };

  if (files.length > 1) throw new UsageError(`--item needs one file, such as --from ${files[0]}.`);
  const item = items.find((each) => each.number === number);
  if (!item)
    throw new UsageError(
      `${file} has ${plural(items.length, "item")}; got --item ${number}. \`shonin backlog ${file}\` lists them.`,
    );
  return { picked: { file: item.file, line: item.line, text: item.text, all }, notices };
}
