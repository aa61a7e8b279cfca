import { Interrupted } from "../exit.ts";
import { menuOf } from "./ask.ts";
import { say } from "./output.ts";
import { bold, cyan, dim } from "./style.ts";

/** One of `choices`, by its first letter and with no Enter. Null on Ctrl-D. */
export async function chooseByKey<Choice extends string>(
  question: string,
  choices: Choice[],
  signal: AbortSignal,
): Promise<Choice | null> {
  signal.throwIfAborted();
  const { stdin } = process;
  let stop = (): void => {};
  const answer = new Promise<Choice | null>((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    const read = (keys: Buffer): void => {
      if (keys.includes(3)) reject(new Interrupted());
      else if (keys.includes(4)) resolve(null);
      // Several letters at once are a paste or an arrow key, and choose nothing.
      const key = keys.toString().trimEnd().toLowerCase();
      const chosen = choices.find((choice) => choice.charAt(0) === key);
      if (chosen) resolve(chosen);
    };
    signal.addEventListener("abort", abort);
    stdin.setRawMode(true).on("data", read).resume();
    stop = () => {
      signal.removeEventListener("abort", abort);
      stdin.off("data", read).setRawMode(false).pause();
    };
  });
  say(`${cyan("?")} ${bold(question)} ${menuOf(choices)} ${dim("(one key)")}`);
  return answer.finally(stop);
}
