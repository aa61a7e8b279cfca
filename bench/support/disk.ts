import { execa } from "execa";

/** What these take on the disk together, by `du`. */
export async function megabytesIn(...paths: string[]): Promise<number> {
  // It exits 1 if a file goes away while it counts.
  const { stdout, stderr } = await execa("du", ["-skc", ...paths], { reject: false });
  const total = /^(\d+)\ttotal$/m.exec(stdout)?.[1];
  if (total === undefined || /denied/.test(stderr))
    throw new Error(`Expected a total from du; got ${stderr}`);
  return (Number(total) * 1024) / 1e6;
}
