import type { ProcessRow } from "../process/types.ts";

/** A process, with what it takes to tell whether it is an orphan. */
export type Resident = ProcessRow & {
  uid: number;
  command: string;
  ageMs: number;
  /** Null where it is hidden. */
  cwd: string | null;
  /** Its controlling terminal. */
  terminal: string | null;
  /** The run that its environment names. */
  runId: string | null;
  /** The systemd service or launchd job that it is in. */
  service: string | null;
};

/** Reads every living process. */
export type Census = () => Promise<Resident[]>;

/** `root` and all that descends from it, each parent before its children. */
export function treeOf<Row extends ProcessRow>(root: Row, rows: Row[]): Row[] {
  const tree = new Set([root]);
  for (const { pid } of tree) for (const row of rows) if (row.parent === pid) tree.add(row);
  return [...tree];
}
