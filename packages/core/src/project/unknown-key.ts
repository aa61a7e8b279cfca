import { defaultSettings, projectOnlyKeys } from "./settings.ts";

const keys = Object.keys(defaultSettings);

export function unknownKeyMessage(key: string): string {
  if (projectOnlyKeys.some((name) => name === key))
    return `${key} belongs in the project's record, where no agent or task can read or change it; set it with \`shonin project set\``;
  const suggestion = closestKey(key);
  const fix = suggestion ? `did you mean "${suggestion}"?` : `the settings are ${keys.join(", ")}`;
  return `${JSON.stringify(key.slice(0, 60))} is not a setting; ${fix}`;
}

function closestKey(key: string): string | undefined {
  const typed = key
    .slice(0, 60)
    .toLowerCase()
    .replace(/[-_\s]/g, "");
  if (typed.length < 3) return undefined;
  const ranked = keys
    .map((name) => ({ name, lower: name.toLowerCase(), edits: editDistance(typed, name.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  const misspelt = ranked.find(({ edits }) => edits <= (typed.length <= 4 ? 1 : 2));
  return (misspelt ?? ranked.find(({ lower }) => lower.includes(typed) || typed.includes(lower)))?.name;
}

/** Levenshtein distance, with a swap of two neighbours counted as one edit. */
function editDistance(a: string, b: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number): number => (i === 0 || j === 0 ? i + j : (rows[i]?.[j] ?? 0));
  for (let i = 1; i <= a.length; i++) {
    const row: number[] = [];
    rows[i] = row;
    for (let j = 1; j <= b.length; j++) {
      const replace = at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, replace, isSwap ? at(i - 2, j - 2) + 1 : replace);
    }
  }
  return at(a.length, b.length);
}
