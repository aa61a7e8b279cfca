import type { BacklogItem } from "@shonin/core/api/backlog";
import { describeProgress, withoutMarkup } from "@shonin/core/backlog/wording";
import type { Command } from "commander";
import { projectHelp } from "../arguments.ts";
import { backlogNotices, backlogPath } from "../repository/backlog-path.ts";
import { locate, type Whereabouts } from "../repository/locate.ts";
import { columns, hanging } from "../terminal/layout.ts";
import { print, printJson, say, warn } from "../terminal/output.ts";
import { bold, dim, yellow } from "../terminal/style.ts";
import { backlogSteps, saySteps } from "../views/next.ts";
import { stateLabel } from "../views/verdict.ts";

type Options = Whereabouts & { base?: string; json?: boolean };

export const examples = ["shonin backlog", "shonin backlog TODO.md", "shonin backlog --project api --json"];

export function define(command: Command): void {
  command
    .argument("[file]", "A Markdown file, or a folder of them (default: docs/features)")
    .option("-p, --project <name>", `${projectHelp} (default: that of the repository)`)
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
  saySteps(backlogSteps(items, options));
}

function fileLines(file: string, items: BacklogItem[]): string[] {
  if (items.length === 0) return [];
  const digits = String(items.length).length;
  const rows = items.flatMap((item) => {
    const lead = `  ${String(item.number).padStart(digits)}  [${item.status === "done" ? "x" : " "}] `;
    const lines = hanging(lead, withoutMarkup(item.title), Math.min(columns(process.stdout), 100));
    const standing = note(item);
    return [
      ...(item.status === "done" ? lines.map(dim) : lines),
      ...(standing ? [" ".repeat(lead.length) + standing] : []),
    ];
  });
  return ["", `${bold(file)}  ${dim(describeProgress(items))}`, ...rows];
}

function note({ status, task, doneBy }: BacklogItem): string {
  const linked = task ?? doneBy;
  if (linked) return `${bold(linked.id)} ${stateLabel(linked)}`;
  return status === "self_checked" ? yellow("self-checked") : "";
}

function forPipe({ file, line, number, status, task, doneBy, title }: BacklogItem): string {
  return [`${file}:${line}`, number, status, (task ?? doneBy)?.id ?? "", title.replaceAll("\t", " ")].join(
    "\t",
  );
}
