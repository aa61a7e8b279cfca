import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { composeSecrets, composeServices } from "./support/compose.ts";
import { needs } from "./support/needs.ts";

describe.skipIf(!needs("docker-compose"))("docker-compose.yml", () => {
  test("is valid, publishes only the server, on loopback, and gives only workers the model's key", async () => {
    const services = Object.entries(await composeServices());
    const namesWith = (has) => services.filter(([, service]) => has(service)).map(([name]) => name);
    expect(namesWith(({ healthcheck }) => healthcheck)).toEqual(["postgres", "redis", "server", "worker"]);
    expect(namesWith(({ ports }) => ports)).toEqual(["server"]);
    expect(JSON.stringify(Object.fromEntries(services).server.ports)).toContain("127.0.0.1");
    expect(namesWith(({ environment }) => environment.ANTHROPIC_API_KEY)).toEqual(["worker"]);
  });

  test("takes a subscription's token in place of a key", async () => {
    const login = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "made-up-token" };
    const { server, worker } = await composeServices({ ...composeSecrets, ...login });
    expect(worker.environment).toMatchObject({ ...login, ANTHROPIC_API_KEY: "" });
    expect(JSON.stringify(server)).not.toContain("made-up-token");
  });

  test.each(["POSTGRES_PASSWORD", "REDIS_PASSWORD"])("is refused without %s", async (name) => {
    await expect(composeServices({ ...composeSecrets, [name]: undefined })).rejects.toThrow(
      /set it in \.env, from openssl/,
    );
  });
});

describe.skipIf(!needs("systemd-analyze"))("the systemd units", () => {
  test.each(["serve", "worker"])("shonin-%s.service draws no complaint", async (name) => {
    const folder = mkdtempSync(join(tmpdir(), "shonin-units-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const unit = fileURLToPath(new URL(`../deploy/systemd/shonin-${name}.service`, import.meta.url));
    const { all } = await execa("systemd-analyze", ["--user", "verify", unit], {
      env: { PATH: process.env.PATH, HOME: folder, XDG_RUNTIME_DIR: folder },
      extendEnv: false,
      all: true,
    });
    // A misspelt key is only a warning, which names the file.
    expect(all).not.toContain(`shonin-${name}`);
  });
});
