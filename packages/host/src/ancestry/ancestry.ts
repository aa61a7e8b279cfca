import { userInfo } from "node:os";
import type { Ancestor } from "@shonin/core/guard/ancestry";
import { type Described, describeProcess } from "./describe.ts";
import { socketsOf } from "./sockets.ts";

const MOST_ANCESTORS = 64;

/** `pid` and everything above it, nearest first, with pids as `pid` itself sees them. All are supervisors. */
export function readAncestry(pid: number): Ancestor[] {
  const chain: Described[] = [];
  for (
    let next = describeProcess(pid);
    next && chain.length < MOST_ANCESTORS;
    next = describeProcess(next.parent)
  )
    chain.push(next);
  const level = (chain[0]?.pids.length ?? 1) - 1;
  return chain.map(({ pids, groups, name, commandLine, uid }) => {
    let sockets: ReturnType<Ancestor["sockets"]> | undefined;
    return {
      role: "supervisor",
      pid: pids[level] ?? null,
      group: groups[level] || null,
      name,
      commandLine,
      users: usersOf(uid),
      sockets: () => (sockets ??= socketsOf(pids[0] ?? 0)),
    };
  });
}

function usersOf(uid: number): string[] {
  if (uid === 0) return ["root", "0"];
  try {
    return uid === process.getuid?.() ? [userInfo().username, String(uid)] : [];
  } catch {
    // A container's user may have no entry in passwd.
    return [];
  }
}
