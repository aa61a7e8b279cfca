import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Writes the configuration that points the real `codex` at a scripted model alone, and gives its variables. */
export function offlineCodex({ url, home }: { url: string; home: string }): Record<string, string> {
  const [codexHome, temporary] = [join(home, ".codex"), join(home, "tmp")];
  for (const folder of [codexHome, temporary]) mkdirSync(folder, { recursive: true });
  const config = `
    model = "scripted"
    model_provider = "scripted"
    check_for_update_on_startup = false
    analytics.enabled = false
    tools.update_plan.enabled = true
    features = { apps = false, plugins = false, remote_plugin = false }

    [model_providers.scripted]
    name = "Scripted"
    base_url = "${url}/v1"
    env_key = "SCRIPTED_MODEL_KEY"
    wire_api = "responses"
    request_max_retries = 0
    stream_max_retries = 0
  `;
  writeFileSync(join(codexHome, "config.toml"), config.replace(/^ +/gm, ""));
  return {
    HOME: home,
    CODEX_HOME: codexHome,
    // Codex sets up no helper programs while its home is inside the temporary folder.
    TMPDIR: temporary,
    SCRIPTED_MODEL_KEY: "made-up-key-for-a-scripted-model",
  };
}
