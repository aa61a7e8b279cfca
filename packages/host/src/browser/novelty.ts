import type { Defect } from "./defect.ts";

type Traits = Record<"name" | "tag" | "lineage" | "content" | "cause", string>;

/** From the surest likeness to the loosest. Null where a likeness would say too little. */
const likenesses: ((traits: Traits) => string[] | null)[] = [
  ({ name, lineage, content }) => [name, lineage, content],
  // It moved.
  ({ name, content }) => [name, content],
  // Its classes were renamed, as a bundler does.
  ({ tag, content, cause }) => (content !== "" || cause.includes("/") ? [tag, content] : null),
  // Its text changed. A bare tag could be any other element.
  ({ name, tag, lineage }) => (name !== tag || /^[^<]*[#.]/.test(lineage) ? [name, lineage] : null),
  ({ name }) => (name.includes("#") ? [name] : null),
];

/** Each earlier defect excuses one at most, so another instance of an old defect is new. */
export function newDefects(now: Defect[], earlier: Defect[]): Defect[] {
  let [fresh, unmatched] = [now, earlier];
  for (const likeness of likenesses) {
    const keyOf = (defect: Defect): string | null => {
      const traits = traitsOf(defect);
      return likeness(traits)?.concat(defect.kind, traits.cause).join("\n") ?? null;
    };
    const keys = unmatched.map(keyOf);
    const used = new Set<number>();
    fresh = fresh.filter((defect) => {
      const key = keyOf(defect);
      const index = key === null ? -1 : keys.indexOf(key);
      if (index < 0) return true;
      keys[index] = null;
      used.add(index);
      return false;
    });
    unmatched = unmatched.filter((_, index) => !used.has(index));
  }
  return fresh;
}

function traitsOf({ name, lineage, content, problem, resource }: Defect): Traits {
  const source = withoutPlaces(resource ?? "").replace(/\?.*/, "");
  const cause = `${withoutPlaces(problem)
    .replace(/, with display.*/, "")
    .replace(/\d+/g, "0")} ${source}`;
  return { name, tag: name.replace(/[#.].*/, ""), lineage, content: withoutPlaces(content), cause };
}

/** Drops what differs between two servings of one page: the origin, and the hash in a file's name. */
function withoutPlaces(text: string): string {
  return text
    .replace(/\b(https?|wss?):\/\/[^/\s]+/g, "")
    .replace(/[.-](?=[\w]*\d)(?=[\w]*[a-z])\w{8,}(?=\.\w+)/gi, "");
}
