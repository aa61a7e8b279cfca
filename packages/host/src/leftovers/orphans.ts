import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { shoninHome } from "../home.ts";
import { lockHolder } from "../lock/lock.ts";
import { oldestFirst } from "../process/age.ts";
import { type Census, type Resident, treeOf } from "./census.ts";
import { procCensus } from "./census-proc.ts";
import { psCensus } from "./census-ps.ts";
import { createJudge } from "./orphan-rules.ts";

export type Listed = Pick<Resident, "pid" | "startedAt" | "ageMs" | "rssBytes" | "command" | "cwd">;
export type Orphan = Listed & { descendants: Listed[] };
export type Survey = {
  folder: string;
  orphans: Orphan[];
  /** Why a pid is not on the list, as words that follow it. */
  whyUnlisted(pid: number): string;
};

const systemCensus: Census = process.platform === "linux" ? procCensus : psCensus;

/** This user's processes that work in `path` or below it, and have lost their parent. Oldest first. */
export async function findOrphans(path: string, census: Census = systemCensus): Promise<Survey> {
  const [folder, daemonPid, rows] = await Promise.all([
    realpath(path),
    lockHolder(join(shoninHome(process.env), "daemon.lock")),
    census(),
  ]);
  const self = rows.find(({ pid }) => pid === process.pid);
  if (!self)
    throw new Error(`Expected this process, ${process.pid}, in the process table. Is /proc mounted?`);
  rows.sort(oldestFirst);
  const whySpared = createJudge(rows, { self, folder, daemonPid });
  return {
    folder,
    orphans: rows
      .filter((row) => whySpared(row) === null)
      .map((row) => ({ ...listed(row), descendants: treeOf(row, rows).slice(1).map(listed) })),
    whyUnlisted(pid) {
      const row = rows.find((each) => each.pid === pid);
      return (row && whySpared(row)) ?? "is not running";
    },
  };
}

function listed({ pid, startedAt, ageMs, rssBytes, command, cwd }: Resident): Listed {
  return { pid, startedAt, ageMs, rssBytes, command, cwd };
}
