/** Stands in an argument for text that only running the script would tell, such as a substitution's output. */
export const UNKNOWN = "\uFFFC";

export type SimpleCommand = {
  /** Unquoted, with the script's own variables filled in. Empty for a bare redirection or assignment. */
  argv: string[];
  /** As it was typed. */
  text: string;
  /** Where it runs, after any `cd` before it. */
  cwd: string;
  /** What it is fed, as far as the script tells. */
  stdin: string;
  /** The files that its output is redirected to. */
  redirects: string[];
  /** Whether it calls a function that the script defines. */
  isFunction: boolean;
  /** It stands in the definition of a function. Each call of that function lists it again. */
  isDormant: boolean;
  /** The command that starts it: `timeout 5 make` for `make`. */
  wrapper: SimpleCommand | null;
};

export function programOf(argv: readonly string[]): string {
  const name = argv[0] ?? "";
  return name.slice(name.lastIndexOf("/") + 1);
}
