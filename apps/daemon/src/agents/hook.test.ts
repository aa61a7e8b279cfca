import { expect, it, onTestFinished } from "vitest";
import { startHook } from "./hook.ts";

const call = { hook_event_name: "PermissionRequest", cwd: "/", tool_name: "Bash", tool_input: {} };
const post = (url, body) => fetch(url, { method: "POST", body });

async function hookThat(decide) {
  const hook = await startHook(decide, () => {});
  onTestFinished(hook.close);
  return hook.url;
}

it("answers a call, but only at its own path", async () => {
  const url = await hookThat(async () => ({ allowed: true }));
  const answer = await (await post(url, JSON.stringify(call))).json();
  expect(answer.hookSpecificOutput.decision).toEqual({ behavior: "allow" });
  expect((await post(new URL("/", url), JSON.stringify(call))).status).toBe(404);
});

it("grants nothing for a body that it cannot read, or when deciding fails", async () => {
  const allowing = await hookThat(async () => ({ allowed: true }));
  const failing = await hookThat(() => Promise.reject(new Error("No process table")));
  const answers = [post(allowing, "{"), post(allowing, "{}"), post(failing, JSON.stringify(call))];
  for (const answer of await Promise.all(answers))
    expect([answer.status, await answer.text()]).toEqual([500, ""]);
});
