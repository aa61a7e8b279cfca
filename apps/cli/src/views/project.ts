import type { Project } from "@shonin/core/api/responses";
import { table } from "../terminal/layout.ts";
import { bold, dim } from "../terminal/style.ts";

export function projectLines({ id, name, repo, settings }: Project): string[] {
  const rows = Object.entries(settings).map(([key, value]) => [dim(key), JSON.stringify(value)]);
  return [
    `${bold(name)} ${dim(`${id} · ${repo}`)}`,
    ...(rows.length > 0
      ? table(rows, "  ")
      : ["  No settings of its own: shonin.toml and detection decide."]),
  ];
}
