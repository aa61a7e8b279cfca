import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";

const programs = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const macApps = ["Google Chrome", "Chromium"];

/** The path of the Chrome or Chromium to drive. Throws with the fix if there is none. */
export function findBrowser(env: NodeJS.ProcessEnv): string {
  const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
  const onPath = (name: string): string[] => folders.map((folder) => join(folder, name));
  const chosen = env.SHONIN_BROWSER;
  if (chosen) {
    const found = (chosen.includes("/") ? [resolve(chosen)] : onPath(chosen)).find(isProgram);
    if (found) return found;
    throw new Error(
      `No browser: SHONIN_BROWSER is "${chosen}", which is not a program. Set it to the path of Chrome or Chromium.`,
    );
  }
  const installed = ["/Applications", join(homedir(), "Applications")].flatMap((folder) =>
    macApps.map((app) => join(folder, `${app}.app/Contents/MacOS`, app)),
  );
  const found = [...programs.flatMap(onPath), ...installed].find(isProgram);
  if (found) return found;
  throw new Error(
    "No browser: found no Chrome or Chromium on the PATH. Install one (on Debian: apt install chromium), or set SHONIN_BROWSER to its path.",
  );
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
