import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { PASSWORD } from "./services.ts";

const file = fileURLToPath(new URL("../../docker-compose.yml", import.meta.url));
const awayFromEnvFile = fileURLToPath(new URL(".", import.meta.url));
const toJson = "import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)";

export const composeSecrets = {
  POSTGRES_PASSWORD: PASSWORD,
  REDIS_PASSWORD: "another-made-up-password",
  ANTHROPIC_API_KEY: "made-up-key",
};

/** The services as Compose resolves them, with no engine and no .env. */
export async function composeServices(env = composeSecrets) {
  const args = ["--file", "-", "--project-directory", awayFromEnvFile, "config"];
  const { stdout } = await execa("docker-compose", args, {
    env: { PATH: process.env.PATH, ...env },
    extendEnv: false,
    cwd: awayFromEnvFile,
    inputFile: file,
  }).pipe("/usr/bin/python3", ["-c", toJson]);
  return JSON.parse(stdout.replaceAll("$$", "$")).services;
}
