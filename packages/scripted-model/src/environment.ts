import { join } from "node:path";

/** Everything but PATH that the real `claude` needs to talk to a scripted model, and to nothing else. */
export function offlineEnvironment({ url, home }: { url: string; home: string }): Record<string, string> {
  return {
    HOME: home,
    CLAUDE_CONFIG_DIR: join(home, ".claude"),
    ANTHROPIC_API_KEY: "made-up-key-for-a-scripted-model",
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
  };
}
