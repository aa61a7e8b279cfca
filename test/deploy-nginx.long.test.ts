import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { maxBodyBytes } from "@shonin/core/api/requests";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { standInBin } from "./support/agents.ts";
import { launchBrowser } from "./support/browser.ts";
import { startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { findProgram, needs } from "./support/needs.ts";
import { repoIn, submit } from "./support/scenario.ts";
import { freePort } from "./support/services.ts";

// Chromium resolves this name to loopback, and the daemon knows it only from SHONIN_PUBLIC_URL.
const name = "shonin.localhost";
const fromHere = (path) => fileURLToPath(new URL(path, import.meta.url));
let folder, port, origin, install, nginx;

describe.skipIf(!needs("nginx", "openssl", "chromium"))("through deploy/nginx.conf", () => {
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "shonin-nginx-"));
    port = await freePort();
    origin = `https://${name}:${port}`;
    const env = { SHONIN_PUBLIC_URL: origin, SHONIN_CLAUDE_BIN: standInBin };
    install = await startInstall({ env });
    await startNginx();
  });

  afterAll(async () => {
    nginx?.kill();
    await Promise.all([nginx, install?.stop()]);
    rmSync(folder, { recursive: true, force: true });
  });

  test("a frame arrives while its stream is open, and Last-Event-ID resumes after it", async () => {
    const task = await submit(install, [], { settings: { baseline: false } });
    const { seq } = await task.settled();
    const path = `/v1/tasks/${task.id}/events`;
    const accept = "text/event-stream";
    const stream = await send(path, { accept });
    let received = "";
    stream.on("data", (chunk) => {
      received += chunk;
    });
    await eventually(() => expect(idsIn(received)).toContain(seq));
    expect(stream.complete).toBe(false);

    const ended = once(stream, "end");
    await install.client.cancel(task.id);
    await ended;
    const resumed = idsIn(await text(await send(path, { accept, "last-event-id": seq })));
    expect(resumed[0]).toBe(seq + 1);
    expect(resumed).toEqual(idsIn(received).filter((id) => id > seq));
  });

  test("the page signs in with a Secure cookie, and its Origin alone is accepted", async () => {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const context = await browser.newContext({ ignoreHTTPSErrors: true });
    const page = await context.newPage();
    await page.goto(`${origin}/workers`);
    await page.getByLabel(/token/i).fill(install.token);
    await page.keyboard.press("Enter");
    await page.getByText("Last heartbeat").waitFor();
    expect(await context.cookies()).toMatchObject([{ domain: name, secure: true, httpOnly: true }]);

    expect((await send("/v1/session/links", { origin }, "{}")).statusCode).toBe(201);
    expect((await send("/v1/session/links", { origin: "https://other.localhost" }, "{}")).statusCode).toBe(
      403,
    );
  });

  test("a body of 1 MiB passes, and it is the daemon that refuses a larger one", async () => {
    const body = JSON.stringify({ repo: repoIn(install).path });
    expect((await send("/v1/projects", {}, body.padEnd(maxBodyBytes))).statusCode).toBe(201);
    const refusal = await send("/v1/projects", {}, body.padEnd(maxBodyBytes + 1));
    expect(JSON.parse(await text(refusal))).toMatchObject({ status: 413 });
  });
});

async function startNginx() {
  const certificate = `req -x509 -newkey rsa:2048 -nodes -days 1 -keyout privkey.pem -out fullchain.pem -subj /CN=${name}`;
  await execa("openssl", certificate.split(" "), { cwd: folder });
  const site = readFileSync(fromHere("../deploy/nginx.conf"), "utf8")
    .replace("127.0.0.1:7466", new URL(install.url).host)
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replace("shonin.example.com", name)
    .replaceAll("/etc/ssl/shonin", folder);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${kind};`,
  );
  const main = `daemon off; pid nginx.pid; events {} http { access_log off; ${temporary.join(" ")}\n${site}}`;
  writeFileSync(join(folder, "nginx.conf"), main);
  // Under root, nginx's workers run as nobody, and spool large bodies here.
  chmodSync(folder, 0o755);
  nginx = execa(findProgram("nginx"), ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { reject: false });
  const died = nginx.then(({ stderr }) => Promise.reject(new Error(`nginx exited:\n${stderr}`)));
  await Promise.race([
    died,
    eventually(async () => expect((await send("/v1/session")).statusCode).toBe(200)),
  ]);
}

async function send(path, headers = {}, body = undefined) {
  const sent = request({
    host: "127.0.0.1",
    port,
    path,
    method: body ? "POST" : "GET",
    agent: false,
    ca: readFileSync(join(folder, "fullchain.pem")),
    headers: {
      host: `${name}:${port}`,
      authorization: `Bearer ${install.token}`,
      ...(body && { "content-type": "application/json" }),
      ...headers,
    },
  });
  const [response] = await once(sent.end(body), "response");
  return response;
}

function idsIn(frames) {
  return [...frames.matchAll(/^id: (\d+)\n/gm)].map(([, id]) => Number(id));
}
