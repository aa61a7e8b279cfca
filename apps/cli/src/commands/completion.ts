import { Argument, type Command } from "commander";
import type { BuildProgram } from "../commands.ts";
import { reply } from "../completion/reply.ts";
import { type Shell, scripts } from "../completion/scripts.ts";
import { print } from "../terminal/output.ts";

export const examples = [
  `echo 'eval "$(shonin completion bash)"' >> ~/.bashrc`,
  `echo 'eval "$(shonin completion zsh)"' >> ~/.zshrc`,
  "shonin completion fish > ~/.config/fish/completions/shonin.fish",
];

export function define(command: Command, buildProgram: BuildProgram): void {
  command
    .addArgument(new Argument("<shell>", "The shell").choices(Object.keys(scripts)))
    .argument("[words...]", "After --, a line to complete; the script passes these")
    .action((shell: Shell, words: string[]) => completion(shell, words, buildProgram));
}

async function completion(shell: Shell, words: string[], buildProgram: BuildProgram): Promise<void> {
  if (words.length === 0) return print(scripts[shell]);
  print(...(await reply(shell, words, buildProgram).catch(() => [])));
  // A request that was given up on must not hold the prompt.
  process.stdout.write("", () => process.exit());
}
