import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { writeFileAtomic } from "@shonin/host/files/atomic";
import type { Runtime } from "./runtime.ts";
import { findCaller, newToken, saveAdminToken } from "./store/tokens.ts";

/** Whoever can delete $SHONIN_HOME/token and restart the server is an admin. That is the way back in. */
export async function ensureAdminToken({ home, db, log }: Runtime): Promise<void> {
  const path = join(home, "token");
  const saved = (await readFile(path, "utf8").catch(() => "")).trim();
  const token = saved || newToken();
  if (!saved) await writeFileAtomic(path, `${token}\n`, 0o600);
  await saveAdminToken(db, token);
  if (!(await findCaller(db, token)))
    log.warn({ path }, "The token in this file is revoked. For a new one, delete the file and restart");
}
