import { procTable } from "./proc.ts";
import { psTable } from "./ps.ts";
import type { ProcessTable } from "./types.ts";

export const processTable: ProcessTable = process.platform === "linux" ? procTable : psTable;
