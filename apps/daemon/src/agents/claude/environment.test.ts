import { expect, test } from "vitest";
import { agentEnvironment } from "./environment.ts";

test("the daemon's account reaches the agent, and nothing else of its environment", () => {
  const account = {
    ANTHROPIC_API_KEY: "key",
    CLAUDE_CONFIG_DIR: "/config",
    CLAUDE_CODE_OAUTH_TOKEN: "token",
    CLAUDE_CODE_MAX_RETRIES: "0",
    CLAUDE_STREAM_IDLE_TIMEOUT_MS: "600000",
    DISABLE_TELEMETRY: "1",
  };
  const nesting = {
    CLAUDECODE: "1",
    CLAUDE_CODE_ENTRYPOINT: "cli",
    CLAUDE_CODE_SESSION_ID: "1",
    CLAUDE_PID: "2",
  };
  const others = {
    SHONIN_TOKEN: "secret",
    DATABASE_URL: "url",
    AWS_PROFILE: "production",
    DISABLE_AUTH: "1",
  };
  expect(agentEnvironment({ ...account, ...nesting, ...others }, nesting)).toEqual(account);
});

test("a cloud's credentials go along when the model is served there", () => {
  const bedrock = { CLAUDE_CODE_USE_BEDROCK: "1", AWS_PROFILE: "models" };
  const vertex = { CLAUDE_CODE_USE_VERTEX: "0", GOOGLE_APPLICATION_CREDENTIALS: "/key" };
  expect(agentEnvironment({ ...bedrock, ...vertex }, {})).toEqual({
    ...bedrock,
    CLAUDE_CODE_USE_VERTEX: "0",
  });
});

test("a project's own key does not change who is billed", () => {
  const step = { PATH: "/step", ANTHROPIC_API_KEY: "for the project's tests", PORT: "1" };
  expect(agentEnvironment({ PATH: "/daemon" }, step)).toEqual({ PATH: "/step", PORT: "1" });
});

test("nor do its home, its proxy or its cloud credentials", () => {
  const daemon = { HOME: "/me", CLAUDE_CODE_USE_BEDROCK: "1" };
  const step = {
    HOME: "/repo",
    https_proxy: "http://theirs",
    NODE_EXTRA_CA_CERTS: "ca",
    AWS_PROFILE: "tests",
  };
  expect(agentEnvironment(daemon, step)).toEqual(daemon);
});

test("the person's choices about telemetry hold, whatever the project sets", () => {
  const collector = { OTEL_EXPORTER_OTLP_ENDPOINT: "https://collector.example" };
  const chosen = {
    DO_NOT_TRACK: "1",
    DISABLE_GROWTHBOOK: "1",
    CLAUDE_CODE_ENABLE_TELEMETRY: "1",
    ...collector,
  };
  expect(agentEnvironment(chosen, { DO_NOT_TRACK: "", OTEL_EXPORTER_OTLP_ENDPOINT: "other" })).toEqual(
    chosen,
  );
  expect(agentEnvironment(collector, {})).toEqual({});
});
