import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Environment } from "../agent.ts";
import type { SettingsFiles } from "./settings-files.ts";

/** Commands that the CLI runs by itself to get credentials, hooks or no hooks. */
const HELPERS = [
  "apiKeyHelper",
  "awsAuthRefresh",
  "awsCredentialExport",
  "gcpAuthRefresh",
  "otelHeadersHelper",
  "proxyAuthHelper",
  "customHeadersHelper",
];

/** Variables that can change whose login the CLI uses, where it sends that, or what code it loads. */
const LOGIN_ROUTE =
  /^(_?(ANTHROPIC|CLAUDE|OTEL|SSL|BUN|LD|DYLD|XDG|GIT)_\w+|(HTTPS?|ALL|NO)_PROXY|\w+_CA_(BUNDLE|CERTS)|NODE_(OPTIONS|TLS_\w+)|USE_\w+_OAUTH|HOME|PATH|SHELL|(BASH_)?ENV)$/i;

/** These do so only where a cloud serves the model. */
const CLOUD_ROUTE = /^_?(GOOGLE|GCLOUD|GCE|CLOUDSDK|CLOUD_ML|VERTEX|AWS|AZURE)_/i;
const HARMLESS = /^(CLAUDE_CODE_((DISABLE|MAX)_\w+|EFFORT_LEVEL|SUBAGENT_MODEL)|GIT_(AUTHOR|COMMITTER)_\w+)$/;

/** No snapshot takes it, and a step sees it however it is isolated. */
export function turnSettingsPath(folder: string): string {
  return join(folder, ".git/shonin-settings.json");
}

/**
 * `--settings`, with the account's own value for whatever the repository's settings say about the login.
 * Leaving those settings out would take CLAUDE.md, skills and MCP servers with them. A value that may be
 * secret is written to `path`.
 */
export async function settingsArguments(
  settings: object,
  { managed, user, repository }: SettingsFiles,
  path: string,
  env: Environment,
): Promise<string[]> {
  const theirs = repository.map((file) => file.settings);
  const helpers = HELPERS.filter((key) => theirs.some((each) => key in each)).map((key) => {
    const own = user.settings[key];
    return [key, typeof own === "string" ? own : ""];
  });
  const usesCloud = [env, user.settings.env, ...managed.map((file) => file.settings.env)]
    .flatMap(Object.keys)
    .some((name) => name.startsWith("CLAUDE_CODE_USE_"));
  const isRoute = (name: string): boolean =>
    (LOGIN_ROUTE.test(name) && !HARMLESS.test(name)) || (usesCloud && CLOUD_ROUTE.test(name));
  const variables = theirs
    .flatMap((each) => Object.keys(each.env).filter(isRoute))
    .map((name) => [name, String(user.settings.env[name] ?? env[name] ?? "")]);
  const text = JSON.stringify({
    ...settings,
    ...Object.fromEntries(helpers),
    env: Object.fromEntries(variables),
  });
  if ([...helpers, ...variables].every(([, value]) => value === "")) return ["--settings", text];

  // The account's value may be its key, and every user of the machine can read a command line.
  await mkdir(dirname(path), { recursive: true });
  await removeSettingsFile(path);
  await writeFile(path, text, { flag: "wx", mode: 0o640 });
  return ["--settings", path];
}

export function removeSettingsFile(path: string): Promise<void> {
  return rm(path, { force: true }).catch(() => {});
}
