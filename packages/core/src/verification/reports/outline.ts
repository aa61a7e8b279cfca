const MAX_NAME = 1000;

/** The cap keeps one huge title from being copied into the name of every test beneath it. */
export function joinNames(parent: string | undefined, title: string): string {
  return (parent ? `${parent.slice(0, MAX_NAME)} > ${title}` : title).slice(0, MAX_NAME);
}

/** Names tests after the suites around them, in output that nests by indentation. */
export class Outline {
  readonly #suites: { indent: number; name: string }[] = [];

  open(indent: number, title: string): void {
    const name = this.name(indent, title);
    this.#suites.push({ indent, name });
  }

  isOpenAt(indent: number): boolean {
    return this.#suites.at(-1)?.indent === indent;
  }

  /** Also closes the suites at this indentation and deeper. */
  name(indent: number, title: string): string {
    while ((this.#suites.at(-1)?.indent ?? -1) >= indent) this.#suites.pop();
    return joinNames(this.#suites.at(-1)?.name, title);
  }
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}
