import { Argument, type Command } from "commander";
import { reply } from "../completion/reply.ts";
import { type Shell, scripts } from "../completion/scripts.ts";
import { print } from "../terminal/output.ts";

export const examples = [
  `echo 'eval "$(shonin completion bash)"' >> ~/.bashrc`,
  `echo 'eval "$(shonin completion zsh)"' >> ~/.zshrc`,
  "shonin completion fish > ~/.config/fish/completions/shonin.fish",
];

export function define(command: Command): void {
  command
    .addArgument(new Argument("<shell>", "The shell").choices(Object.keys(scripts)))
    .argument("[words...]", "After --, a line to complete; the script passes these")
    .action(completion);
}

async function completion(shell: Shell, words: string[]): Promise<void> {
  if (words.length === 0) return print(scripts[shell]);
  print(...(await reply(shell, words).catch(() => [])));
  // A request that was given up on must not hold the prompt.
  process.stdout.write("", () => process.exit());
}
