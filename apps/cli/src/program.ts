import { Command } from "commander";
import { commands } from "./commands.ts";
import { render } from "./terminal/style.ts";
import { version } from "./version.ts";

const about = "Runs a coding agent on a task: it plans, you approve, and the server runs the tests.";
const examples = ["shonin demo", 'shonin run "fix the date parsing"', "shonin list --state needs_human"];

/** Every command is listed, and only the one that `args` names is loaded. */
export async function buildProgram(args: string[]): Promise<Command> {
  const program = new Command("shonin")
    .usage("<command> [options]")
    .description(withExamples(about, examples))
    .version(version, "-V, --version", "Print the version")
    .helpOption("-h, --help", "Show this help")
    .helpCommand(false)
    .enablePositionalOptions()
    .configureOutput({ outputError: (text, write) => write(render(withQuotingHint(text), false)) })
    .showHelpAfterError("See `shonin --help`.")
    .addHelpText("after", "\nSee `shonin <command> --help`. A task's id may be any unique prefix.")
    .exitOverride();

  const wanted = args.find((word) => !word.startsWith("-"));
  for (const [heading, entries] of Object.entries(commands)) {
    for (const [name, summary, load] of entries) {
      const command = program.command(name).summary(summary).helpGroup(`${heading}:`);
      if (name !== wanted) continue;
      const file = await load();
      command.description(withExamples(`${summary}.`, file.examples));
      file.define(command.showHelpAfterError(`See \`shonin ${name} --help\`.`), buildProgram);
    }
  }
  return program;
}

function withQuotingHint(error: string): string {
  return error.includes("too many arguments") ? `${error}Put text of several words in quotes.\n` : error;
}

function withExamples(description: string, lines: string[]): string {
  return [description, "", "Examples:", ...lines.map((line) => `  $ ${line}`)].join("\n");
}
