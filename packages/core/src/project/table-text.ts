import { parse, stringify } from "smol-toml";

/** One setting, as shonin.toml would have it. */
export function writeTable(key: string, value: unknown): string {
  return stringify({ [key]: value }).trim();
}

/** Throws unless the text is TOML that sets `key` and nothing else. The value is not checked. */
export function readTable(key: string, text: string): unknown {
  const { [key]: value, ...others } = parse(text);
  const [other] = Object.keys(others);
  if (other !== undefined)
    throw new Error(`Only ${key} can be set here; got "${other}". Start with [${key}] or ${key} =.`);
  if (value === undefined) throw new Error(`This is blank. Give ${key} a value, or cancel and reset it.`);
  return value;
}
