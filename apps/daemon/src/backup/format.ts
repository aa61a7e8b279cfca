import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { parseJson } from "@shonin/core/text/json";
import { z } from "zod";

// docs/operation.md describes this format. Every later release must go on reading it.
export const formatVersion = 1;

const headerSchema = z.object({
  type: z.literal("shonin-backup"),
  format: z.int(),
  version: z.string(),
  createdAt: z.string(),
  migrations: z.array(z.int()).min(1),
});

const lineSchema = z.union([
  z.array(z.string().nullable()),
  z.discriminatedUnion("type", [
    headerSchema,
    z.object({ type: z.literal("table"), name: z.string(), columns: z.array(z.string()) }),
    z.object({ type: z.literal("sequence"), name: z.string(), value: z.string() }),
    z.object({ type: z.literal("end"), rows: z.int() }),
  ]),
]);

export type Line = z.infer<typeof lineSchema>;
export type Row = Extract<Line, unknown[]>;
export type Contents = z.infer<typeof headerSchema> & { rows: number; tasks: number };

class Unusable extends Error {}

/** Reads the whole file, and throws unless it is a whole backup. */
export async function inspectBackup(path: string): Promise<Contents> {
  let contents: Contents | undefined;
  let table: { name: string; columns: string[] } | undefined;
  let promisedRows: number | undefined;
  for await (const line of readBackup(path)) {
    if (!Array.isArray(line) && line.type === "shonin-backup") contents ??= { ...line, rows: 0, tasks: 0 };
    else if (!contents) break;
    else if (Array.isArray(line)) {
      if (line.length !== table?.columns.length) throw damaged(path, "a row does not fit its table");
      contents.rows += 1;
      if (table.name === "tasks") contents.tasks += 1;
    } else if (line.type === "table") table = line;
    else if (line.type === "end") promisedRows = line.rows;
  }
  if (!contents) throw damaged(path, "it has no header");
  if (promisedRows !== contents.rows) throw damaged(path, "rows are missing");
  return contents;
}

export async function* readBackup(path: string): AsyncGenerator<Line> {
  const text = pipeline(createReadStream(path), createGunzip(), () => {}).setEncoding("utf8");
  let rest = "";
  try {
    for await (const chunk of text) {
      const lines: string[] = chunk.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      for (const line of lines) yield parseLine(path, line);
    }
  } catch (error) {
    if (error instanceof Unusable || !(error instanceof Error)) throw error;
    throw "syscall" in error
      ? new Error(`Cannot read ${path}: ${error.message}`)
      : damaged(path, error.message);
  }
}

export function fromNewerVersion(path: string): Error {
  return new Unusable(
    `${path} is from a newer version of shonin. Nothing was changed. Upgrade shonin to use it.`,
  );
}

function parseLine(path: string, text: string): Line {
  const json = parseJson(text);
  // Before the schema, because a later format may have another header.
  if (json && typeof json === "object" && "format" in json && Number(json.format) > formatVersion)
    throw fromNewerVersion(path);
  const line = lineSchema.safeParse(json).data;
  if (!line) throw damaged(path, "a line cannot be read");
  return line;
}

function damaged(path: string, reason: string): Error {
  return new Unusable(
    `${path} is not a whole backup (${reason}). Nothing was changed. Expected a file from \`shonin backup\`.`,
  );
}
