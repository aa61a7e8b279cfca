import editDistance from "damerau-levenshtein";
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
    .map((name) => ({
      name,
      lower: name.toLowerCase(),
      edits: editDistance(typed, name.toLowerCase()).steps,
    }))
    .sort((a, b) => a.edits - b.edits);
  const misspelt = ranked.find(({ edits }) => edits <= (typed.length <= 4 ? 1 : 2));
  return (misspelt ?? ranked.find(({ lower }) => lower.includes(typed) || typed.includes(lower)))?.name;
}
