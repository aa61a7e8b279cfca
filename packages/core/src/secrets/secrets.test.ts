import { expect, test } from "vitest";
import { createRedactor } from "../text/redact.ts";
import { secretsInFile } from "./files.ts";
import { secretsInUrls, withoutCredentials } from "./urls.ts";
import { secretsInVariables } from "./variables.ts";

const secret = "made-up/Secret <&> 'é' \"0123456789\"";
const { redact, stream, series } = createRedactor([secret, "made-up/Sec"]);

test.each([
  JSON.stringify(JSON.stringify(secret)).slice(3, -3),
  new URLSearchParams({ a: secret }).toString().slice(2),
  secret.replace("Secret", "\x1b[01;31m\x1b[KSecret\x1b[m\x1b[K"),
  Buffer.from(secret).toString("base64").replace(/.{20}/g, "$&\r\n"),
])("%j is masked, wherever it is split", (spelling) => {
  const text = `one ${spelling} two\n`;
  for (let split = 0; split <= text.length; split++) {
    const masked = stream();
    const shown = masked.write(text.slice(0, split)) + masked.write(text.slice(split)) + masked.end();
    expect(shown).toBe("one [redacted] two\n");
  }
});

test.each(["", "u", "u:"])("base64 is masked when %j stands before the secret", (before) => {
  const shown = redact(Buffer.from(`${before}${secret}\n`).toString("base64"));
  expect(shown).toMatch(/^.{0,3}\[redacted\].{0,5}$/);
});

test("a finished line is not held back, and what completes a secret is still masked", () => {
  const masked = stream();
  expect(masked.write("a llama\n")).toBe("a llama\n");
  expect(masked.write(`${secret.slice(2)}.`) + masked.end()).toBe("[redacted].");
});

test("a secret that spans messages, or was cut, is masked", () => {
  const parts = [`is ${secret.slice(0, 8)}`, secret.slice(8, 20), `${secret.slice(20)}!`, "fine"];
  expect(parts.map(series())).toEqual(["is [redacted]", "[redacted]", "[redacted]!", "fine"]);
  expect(redact("echo made-up…")).toBe("echo [redacted]…");
});

test("files give their secrets, and not their ordinary values", () => {
  const env = `\ufeffNODE_ENV=production\r
HOST=localhost
AUTH=true
DB_PASSWORD=postgres
KEY_FILE=/etc/app/key.pem
TOKEN_URL=https://login.example.com/token
REGION=eu-central-1
export API_KEY = bare-value # a comment
SESSION_SECRET="two\\nlines"
smtp.pass: 'single # quoted'
DATABASE_URL=postgres://app:p%40ssword@db:5432/app
OPAQUE=a1b2c3d4e5f6a7b8c9d0e1
//registry.example.com/:_authToken=npm-value`;
  expect(secretsInFile(env).sort()).toEqual(
    [
      "bare-value",
      "two\\nlines",
      "two\nlines",
      "single # quoted",
      "p%40ssword",
      "p@ssword",
      "a1b2c3d4e5f6a7b8c9d0e1",
      "npm-value",
    ].sort(),
  );
  const key = "-----BEGIN PRIVATE KEY-----\nfirstline\nsecondline\n-----END PRIVATE KEY-----\n";
  expect(secretsInFile(key)).toEqual(["firstline", "secondline"]);
  const json = secretsInFile(
    JSON.stringify({ type: "service_account", a: [{ clientSecret: "in-json", key }] }),
  );
  expect(json).toEqual(expect.arrayContaining(["in-json", "secondline"]));
  expect(json).not.toContain("service_account");
});

test("an environment gives its credentials alone", () => {
  const found = secretsInVariables({
    PWD: "/home/Someone",
    SSH_AUTH_SOCK: "/tmp/ssh-X1/agent",
    MAX_THINKING_TOKENS: "1000000",
    AWS_SECRET_ACCESS_KEY: "/Made+Up",
    https_proxy: "http://me:proxy-word@proxy:3128",
    SHONIN_REDIS_URL: "redis://:redis-word@cache",
    ANTHROPIC_CUSTOM_HEADERS: "X-Team: platform\nAuthorization: Bearer header-word",
  });
  expect([...new Set(found)]).toEqual(["/Made+Up", "proxy-word", "redis-word", "header-word"]);
});

test.each([
  ["https://token@host/a.git", "https://host/a.git", "token"],
  ["https://me:a/b@c@host/a.git", "https://host/a.git", "a/b@c"],
  ["ssh://git:word@host/a.git", "ssh://git@host/a.git", "word"],
  ["https://host/a.git?private_token=word", "https://host/a.git?private_token=", "word"],
  ["ssh://git@host:22/a.git", "ssh://git@host:22/a.git", undefined],
  ["http://host:8080/@scope/a", "http://host:8080/@scope/a", undefined],
])("%s is shown as %s", (url, shown, credential) => {
  expect([withoutCredentials(url), secretsInUrls(url)[0]]).toEqual([shown, credential]);
});
