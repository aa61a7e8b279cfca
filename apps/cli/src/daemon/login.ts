import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { hasCode } from "@shonin/host/files/error-code";

/** A server, and the token that is sent to it and to no other. */
export type Login = { url: string; token: string };

export async function readLogin(home: string): Promise<Login | null> {
  try {
    const { url, token } = JSON.parse(await readFile(loginFile(home), "utf8"));
    if (typeof url === "string" && typeof token === "string") return { url, token };
  } catch (error) {
    if (hasCode(error, "ENOENT") || hasCode(error, "ENOTDIR")) return null;
    // A parser's message would quote the token.
    if (!(error instanceof SyntaxError)) throw error;
  }
  throw new Error(`${loginFile(home)} is damaged. Run \`shonin login URL\` again, or \`shonin logout\`.`);
}

export async function saveLogin(home: string, login: Login): Promise<void> {
  const { writeFileAtomic } = await import("@shonin/host/files/atomic");
  await mkdir(home, { recursive: true, mode: 0o700 });
  await writeFileAtomic(loginFile(home), `${JSON.stringify(login)}\n`, 0o600);
}

export function forgetLogin(home: string): Promise<void> {
  return rm(loginFile(home), { force: true });
}

/** One spelling for each server, or null if `text` is not the address of one. */
export function serverUrl(text: string): string | null {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text)) return null;
  const { origin, pathname } = new URL(text);
  return origin + pathname.replace(/\/+$/, "");
}

function loginFile(home: string): string {
  return join(home, "login.json");
}
