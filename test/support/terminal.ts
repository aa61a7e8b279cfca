import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";

/** Runs `command` in a real terminal, on a tmux server of its own. When it ends, the screen shows `[exit N]`. */
export function openTerminal(command: string[], options: { cwd: string; env: Record<string, string> }) {
  const folder = mkdtempSync(join(tmpdir(), "shonin-tmux-"));
  const tmux = (...args: string[]) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", join(folder, "socket"), ...args], {
      ...options,
      encoding: "utf8",
    });
  const script = 'trap : INT; "$@"; echo "[exit $?]"; exec cat';
  tmux("new-session", "-d", "-x", "100", "-y", "200", "sh", "-c", script, "sh", ...command);
  onTestFinished(() => {
    tmux("kill-server");
    rmSync(folder, { recursive: true, force: true });
  });

  const screen = () => tmux("capture-pane", "-p", "-J", "-S", "-").trimEnd();
  return {
    screen,
    shows: (text: string | RegExp) => expect.poll(screen, { timeout: 40_000, interval: 50 }).toMatch(text),
    type: (line: string) => tmux("send-keys", "-l", `${line}\r`),
    press: (key: string) => tmux("send-keys", "-l", key),
    interrupt: () => tmux("send-keys", "C-c"),
  };
}
