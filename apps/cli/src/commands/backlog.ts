import type { BacklogItem } from "@shonin/core/api/backlog";
import { isFree } from "@shonin/core/backlog/choose";
import { firstLine } from "@shonin/core/text/clean";
import type { Command } from "commander";
import { backlogNotices, backlogPath } from "../repository/backlog-path.ts";
import { locate, type Whereabouts } from "../repository/locate.ts";
import { columns, table } from "../terminal/layout.ts";
import { print, printJson, say, warn } from "../terminal/output.ts";
import { bold, cyan, dim, yellow } from "../terminal/style.ts";
import { stateLabel } from "../views/verdict.ts";

type Options = Whereabouts & { base?: string; json?: boolean };

export const examples = ["shonin backlog", "shonin backlog TODO.md", "shonin backlog --project api --json"];

export function define(command: Command): void {
  command
    .argument("[file]", "A Markdown file, or a folder of them (default: docs/features)")
    .option("-p, --project <name>", "The project (default: that of the repository)")
    .option("--repo <dir>", "The repository (default: the one you are in)")
    .option("--base <ref>", "The branch, tag or commit to read (default: HEAD)")
    .option("--json", "Print the backlog as JSON")
    .action(list);
}

async function list(typed: string | undefined, options: Options): Promise<void> {
  const { daemon, project, root } = await locate(options);
  const file = typed && (await backlogPath(root, typed));
  const place = file ?? "docs/features";
  const backlog = await daemon.client.backlog(project.id, { file, base: options.base });
  const { files, items } = backlog;
  for (const notice of [...(await backlogNotices(root, place)), ...backlog.notices]) warn(notice);
  if (options.json) return printJson(backlog);
  if (items.length === 0)
    return say(
      `No items in ${place}. Write "- [ ] what to do" in a Markdown file and commit it, or name another file.`,
    );
  if (!process.stdout.isTTY) return print(...items.map(forPipe));

  print(
    ...files
      .flatMap((each) =>
        fileLines(
          each,
          items.filter((item) => item.file === each),
        ),
      )
      .slice(1),
  );
  const next = items.find(isFree);
  if (!next) return;
  const from = `shonin run --from ${/^[\w./-]+$/.test(next.file) ? next.file : JSON.stringify(next.file)}`;
  const steps = [
    [cyan(from), dim(`Start item ${next.number}`)],
    [cyan(`${from} --all`), dim("Start all, in order")],
  ];
  say("", ...table(steps, "  "));
}

function fileLines(file: string, items: BacklogItem[]): string[] {
  if (items.length === 0) return [];
  const room = Math.max(24, Math.min(columns(process.stdout), 140) - 46);
  const rows = items.map((item) => {
    const text = firstLine(item.text.replaceAll("\t", " "), room);
    const isTicked = item.status === "done";
    return [dim(String(item.number)), isTicked ? dim(`[x] ${text}`) : `[ ] ${text}`, note(item)];
  });
  return ["", bold(file), ...table(rows, "  ")];
}

function note({ status, task }: BacklogItem): string {
  if (task) return `${bold(task.id)} ${stateLabel(task)}`;
  return status === "self_checked" ? yellow("self-checked") : "";
}

function forPipe({ file, line, number, status, task, text }: BacklogItem): string {
  return [`${file}:${line}`, number, status, task?.id ?? "", text.replaceAll("\t", " ")].join("\t");
}
