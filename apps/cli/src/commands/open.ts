import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { refuseInsideStep } from "../step.ts";
import { print, printJson, say } from "../terminal/output.ts";

type Options = { print?: boolean; json?: boolean };

/** Some openers exit once they have handed the link over, and some are the browser itself. */
const failsWithinMs = 1000;

export const examples = ["shonin open", "shonin open 3f9a", "shonin open --print"];

export function define(command: Command): void {
  command
    .argument("[id]", idHelp)
    .option("--print", "Print the link, and start no browser")
    .option("--json", "Print the link as JSON, and start no browser")
    .action(open);
}

async function open(id: string | undefined, options: Options): Promise<void> {
  refuseInsideStep("sign a browser in");
  const { client, url } = await connect();
  const screen = id === undefined ? "" : `/tasks/${(await client.getTask(id)).id}`;
  const { path, expiresInSeconds } = await client.createSignInLink();
  const origin = url.replace(/\/+$/, "");
  const link = origin + path + (screen && `&to=${screen}`);

  if (options.json) return printJson({ url: link, expiresInSeconds });
  if (!options.print && (await startBrowser(link))) return say(`Opened ${origin}${screen} in your browser.`);
  say(`Open this link within ${expiresInSeconds / 60} minutes. It signs one browser in.`);
  print(link);
}

async function startBrowser(link: string): Promise<boolean> {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env;
  const opener =
    BROWSER || (process.platform === "darwin" ? "open" : (DISPLAY || WAYLAND_DISPLAY) && "xdg-open");
  if (!opener) return false;
  const child = spawn(opener, [link], { detached: true, stdio: "ignore" });
  child.unref();
  const exited = once(child, "exit").then(
    ([code]) => code === 0,
    () => false,
  );
  return Promise.race([exited, sleep(failsWithinMs, true)]);
}
