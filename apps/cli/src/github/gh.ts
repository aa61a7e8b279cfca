import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { hasCode } from "@shonin/host/files/error-code";

const notLoggedIn = 4;

/** GitHub's own CLI, in the user's repository and with their login. Gives stdout. */
export async function gh(folder: string, args: string[], input: string = ""): Promise<string> {
  const env = { ...process.env, GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1", ...plainOutput };
  const running = promisify(execFile)("gh", args, { cwd: folder, env, maxBuffer: 2 ** 26 });
  // A gh that ends without reading is reported by its exit code.
  running.child.stdin?.on("error", () => {}).end(input);
  try {
    return (await running).stdout.trim();
  } catch (error) {
    if (hasCode(error, "ENOENT")) {
      throw new Error("gh is not on PATH. Install it from https://cli.github.com, and run `gh auth login`.");
    }
    if (!(error instanceof Error && "stderr" in error && "code" in error)) throw error;
    if (error.code === notLoggedIn) {
      throw new Error("gh is not logged in. Run `gh auth login`, or set GH_TOKEN, and try again.");
    }
    throw new Error(`\`gh ${args.slice(0, 2).join(" ")}\` failed: ${String(error.stderr).trim()}`);
  }
}

/** Either of these would colour its JSON. */
const plainOutput = { CLICOLOR_FORCE: undefined, GH_FORCE_TTY: undefined };
