export type ReadOptions = { options: Map<string, string>; operands: string[] };

/**
 * Splits arguments as getopt does. `valued` lists the options that take a value, as in "-n --lines".
 * A wrapper's options end at its first operand, since the rest belongs to the command it runs.
 */
export function readOptions(args: readonly string[], valued: string, until?: "operand"): ReadOptions {
  const takesValue = new Set(valued.split(" "));
  const options = new Map<string, string>();
  const operands: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    if (arg === "--") return { options, operands: operands.concat(args.slice(index + 1)) };
    if (!arg.startsWith("-") || arg === "-") {
      if (until) return { options, operands: args.slice(index) };
      operands.push(arg);
      continue;
    }
    for (const [name, attached] of splitOption(arg, takesValue))
      options.set(name, attached ?? (takesValue.has(name) ? (args[++index] ?? "") : ""));
  }
  return { options, operands };
}

/** The value of whichever spelling was given, as in "-o --output". A flag's value is "". */
export function optionValue({ options }: ReadOptions, spellings: string): string | undefined {
  return spellings
    .split(" ")
    .map((name) => options.get(name))
    .find((value) => value !== undefined);
}

export function hasOption(read: ReadOptions, spellings: string): boolean {
  return optionValue(read, spellings) !== undefined;
}

function splitOption(arg: string, takesValue: Set<string>): [name: string, attached?: string][] {
  if (arg.startsWith("--")) {
    const equals = arg.indexOf("=");
    return [equals === -1 ? [arg] : [arg.slice(0, equals), arg.slice(equals + 1)]];
  }
  const bundle: [string, string?][] = [];
  for (let index = 1; index < arg.length; index++) {
    const name = `-${arg[index]}`;
    if (takesValue.has(name)) return [...bundle, [name, arg.slice(index + 1) || undefined]];
    bundle.push([name]);
  }
  return bundle;
}
