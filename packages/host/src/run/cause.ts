import type { Ending } from "@shonin/core/run/result";

export type Cause = {
  /** Only the first offer counts: a command that is stopped for its time goes on to exit, too. */
  offer(ending: Ending): void;
  /** Gives the cause as soon as there is one, or nothing after `ms`. */
  wait(ms: number): Promise<Ending | undefined>;
};

export function firstCause(): Cause {
  let first: Ending | undefined;
  let wake = (): void => {};
  return {
    offer(ending: Ending): void {
      first ??= ending;
      wake();
    },
    async wait(ms: number): Promise<Ending | undefined> {
      if (first) return first;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, ms);
        wake = () => {
          clearTimeout(timer);
          resolve();
        };
      });
      return first;
    },
  };
}
