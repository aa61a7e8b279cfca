import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startInstall } from "../support/daemon.ts";
import { submit } from "../support/scenario.ts";

let install;
beforeAll(async () => {
  install = await startInstall({ args: ["--concurrency", "0"] });
});
afterAll(() => install.stop());

const ask = (path, options) => fetch(install.url + path, { redirect: "manual", ...options });
const newLink = async () => (await install.client.createSignInLink()).path;
const cookieFrom = (response) => response.headers.get("set-cookie").split(";")[0];
const keyFrom = ({ headers }) =>
  headers.get("shonin-session-key") ?? headers.get("location").split("#key=")[1];
const sessionFrom = (response) => ({ cookie: cookieFrom(response), "shonin-session-key": keyFrom(response) });
const signIn = async () => sessionFrom(await ask(await newLink()));
const statusWith = async (headers) => (await ask("/v1/tasks", { headers })).status;
const post = (path, body, headers) =>
  ask(path, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });

test("a link signs in once, with a cookie that no script and no other site can use", async () => {
  const link = await newLink();
  const first = await ask(`${link}&to=/tasks/abc`);
  expect([first.status, first.headers.get("location")]).toEqual([303, `/tasks/abc#key=${keyFrom(first)}`]);
  expect(first.headers.get("set-cookie").split("; ")).toEqual(
    expect.arrayContaining(["HttpOnly", "SameSite=Strict", "Path=/v1"]),
  );
  expect(cookieFrom(first)).not.toContain(install.token);
  expect(await statusWith(sessionFrom(first))).toBe(200);

  const second = await ask(link);
  expect(second.headers.get("location")).toBe("/?link=expired");
  expect(second.headers.get("set-cookie")).toBeNull();
});

test("neither the cookie, which other ports are sent, nor the key opens anything alone", async () => {
  const [{ cookie, ...key }, other] = [await signIn(), await signIn()];
  for (const headers of [{ cookie }, key, { ...other, cookie }]) {
    expect(await statusWith(headers)).toBe(401);
    expect((await post("/v1/session/links", {}, headers)).status).toBe(401);
  }
});

test("a link's code is no cookie, and a cookie is no link", async () => {
  const session = await signIn();
  const [name, secret] = session.cookie.split("=");
  expect(await statusWith({ ...session, cookie: `${name}=${(await newLink()).split("=")[1]}` })).toBe(401);
  expect((await ask(`/sign-in?code=${secret}`)).headers.get("set-cookie")).toBeNull();
});

test("a link leads only to the page, and is not spent by a bad destination", async () => {
  const link = await newLink();
  for (const to of ["//example.com", "https://example.com", "/\\example.com", "/a\r\nb", "/../v1"])
    expect((await ask(`${link}&to=${encodeURIComponent(to)}`)).status, to).toBe(400);
  expect((await ask(link)).headers.get("location")).toMatch(/^\/#key=/);
});

test("a pasted token signs in, and a wrong one does not", async () => {
  expect(await statusWith(sessionFrom(await post("/sign-in", { token: ` ${install.token}\n` })))).toBe(200);
  const wrong = await post("/sign-in", { token: "wrong" });
  expect([wrong.status, wrong.headers.get("set-cookie")]).toEqual([401, null]);
});

test("a cookie works only from the page's own origin", async () => {
  const session = await signIn();
  const statusFrom = async (origin) => (await post("/v1/session/links", {}, { ...session, origin })).status;
  expect(await statusFrom(install.url)).toBe(201);
  for (const origin of ["https://example.com", "http://127.0.0.1:1", "null"])
    expect(await statusFrom(origin), origin).toBe(403);
  expect((await post("/sign-in", { token: install.token }, { origin: "https://example.com" })).status).toBe(
    403,
  );
});

test("signing out ends that session on the server, and no other", async () => {
  const [session, other] = [await signIn(), await signIn()];
  const out = await ask("/v1/session", { method: "DELETE", headers: session });
  expect(out.headers.get("set-cookie")).toContain("Max-Age=0");
  expect([await statusWith(session), await statusWith(other)]).toEqual([401, 200]);
  expect(await (await ask("/v1/session", { headers: session })).json()).toBeNull();
});

test.each(["/", "/new", "/projects", "/tasks/abc"])("%s has a strict CSP", async (path) => {
  const policy = (await ask(path)).headers.get("content-security-policy");
  expect(policy.split("; ")).toEqual(
    expect.arrayContaining([
      "default-src 'none'",
      "script-src 'self'",
      "img-src 'self' blob:",
      "frame-ancestors 'none'",
    ]),
  );
  expect(policy).not.toMatch(/unsafe|\*|data:|https?:/);
});

test("the stream of all tasks can start from now", async () => {
  await submit(install, []);
  const onConnection = vi.fn();
  const frames = install.client.followAll({ after: "now", onConnection });
  const first = frames.next();
  await expect.poll(() => onConnection).toHaveBeenCalledWith(true);
  const later = await submit(install, []);
  expect((await first).value).toMatchObject({ taskId: later.id, taskSeq: 1 });
  await frames.return();
});

test("the first screen needs under 150 KB of gzipped JavaScript", async ({ annotate }) => {
  // Vite names the entry and all that it imports statically here.
  const paths = (await (await ask("/")).text()).match(/\/assets\/[^"]+\.js/g);
  let bytes = 0;
  for (const path of paths) {
    const response = await ask(path);
    expect(response.headers.get("content-encoding")).toBe("gzip");
    bytes += gzipSync(await response.arrayBuffer(), { level: 9 }).length;
  }
  await annotate(`${(bytes / 1000).toFixed(1)} KB`);
  expect(bytes).toBeLessThan(150_000);
});
