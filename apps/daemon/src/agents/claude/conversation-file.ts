import { constants, open, readdir } from "node:fs/promises";
import { join } from "node:path";
import { parseJson } from "@shonin/core/text/json";
import { z } from "zod";

/** The file also records a message that was only queued. */
const heard = z.object({ type: z.enum(["user", "attachment"]), isSidechain: z.literal(false).optional() });

/** Those of `marks` that a conversation holds. Null if its file cannot be read. */
export async function findInConversation(
  configFolder: string,
  id: string,
  marks: string[],
): Promise<string[] | null> {
  const projects = join(configFolder, "projects");
  for (const project of await readdir(projects).catch(() => [])) {
    // The agent can put a named pipe there.
    const flags = constants.O_RDONLY | constants.O_NONBLOCK;
    const file = await open(join(projects, project, `${id}.jsonl`), flags).catch(() => null);
    if (!file) continue;
    try {
      if (!(await file.stat()).isFile()) return null;
      const found: string[] = [];
      for await (const line of file.readLines()) {
        const here = marks.filter((mark) => line.includes(mark));
        if (here.length > 0 && heard.safeParse(parseJson(line)).success) found.push(...here);
      }
      return found;
    } finally {
      await file.close();
    }
  }
  return null;
}
