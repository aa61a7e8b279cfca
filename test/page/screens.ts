import { makeReceipt } from "@shonin/core/verification/receipt";
import { receiptMarkdown } from "@shonin/core/verification/receipt-markdown";
import { openPage, watchRequests } from "../support/browser.ts";

const tabs = ["plan", "transcript", "tests", "changes", "receipt"];
const press = (name) => (page) => page.getByRole("button", { name }).click();

/**
 * Every screen of the seeded daemon. To add one, append it: it is then photographed and checked.
 * `path` may be a function of the seed. `before` runs ahead of the visit, and `act` after it; neither may
 * change what the daemon holds. `isUnverified` puts the whole screen under the wording rule.
 */
export const screens = [
  { name: "sign-in", path: "/", isSignedIn: false },
  { name: "sign-in-expired", path: "/?link=expired", isSignedIn: false },
  { name: "inbox-empty", path: "/", before: emptyLists },
  { name: "inbox", path: "/" },
  { name: "new-task", path: "/new" },
  { name: "new-task-viewer", path: "/new", before: asRole("viewer") },
  { name: "backlog", path: ({ projects }) => `/backlog?project=${projects.tempo}` },
  { name: "backlog-empty", path: ({ projects }) => `/backlog?project=${projects.handbook}` },
  { name: "accounts", path: "/accounts" },
  { name: "workers", path: "/workers" },
  { name: "workers-none", path: "/workers", before: emptyLists },
  { name: "tokens", path: "/tokens", act: press("Revoke") },
  { name: "tokens-member", path: "/tokens", before: asRole("member") },
  { ...task("approval"), name: "approval-member", before: asRole("member") },
  { name: "project-viewer", path: ({ projects }) => `/projects/${projects.tempo}`, before: asRole("viewer") },
  { name: "projects", path: "/projects" },
  { name: "project", path: ({ projects }) => `/projects/${projects.tempo}` },
  ...["queued", "planning", "implementing", "verifying", "approval", "question"].map((name) => task(name)),
  ...["stalled", "out-of-memory", "budget", "evidence", "cancelled"].map((name) => task(name)),
  { ...task("approval"), name: "approval-send-back", act: press("Send back") },
  {
    ...task("approval"),
    name: "approval-revisions",
    act: (page) => page.getByText("Changes since revision 1").click(),
  },
  { ...task("question"), name: "question-cancel", act: press("Cancel task") },
  { ...task("self-checked"), name: "self-checked-merge", act: press("Merge into"), isUnverified: true },
  task("out-of-memory", "tests"),
  task("evidence", "changes"),
  task("layout-parked"),
  task("layout-fixed", "screenshots"),
  { ...task("layout-fixed", "screenshots"), name: "layout-fixed-first-look", act: press("Look 1") },
  { name: "layout-project", path: ({ projects }) => `/projects/${projects.tides}` },
  ...tabs.map((tab) => task("verified", tab)),
  ...tabs.map((tab) => ({ ...task("self-checked", tab), isUnverified: true })),
  ...tabs.map((tab) => ({ ...task("unknown", tab), isUnverified: true })),
];

function asRole(role) {
  return (page) =>
    page.route("**/v1/session", (route) => route.fulfill({ json: { id: "t", name: "ci", role } }));
}

/** Opens a screen in a page of its own, and waits until it has all that it asked for. */
export async function show(browser, seeded, { path, isSignedIn, before, act }, options = {}) {
  const opened = await openPage(browser, seeded.install, { isSignedIn, ...options });
  const { page } = opened;
  try {
    const untilStill = watchRequests(page);
    await forgetVerification(page, seeded);
    await before?.(page, seeded);
    await page.goto(typeof path === "function" ? path(seeded) : path);
    await page.getByRole("heading", { level: 1 }).first().waitFor();
    await untilStill();
    if (act) await act(page, seeded).then(untilStill);
    return { ...opened, untilStill };
  } catch (error) {
    await opened.close();
    throw error;
  }
}

function task(name, tab) {
  return {
    name: tab ? `${name}-${tab}` : name,
    path: ({ tasks }) => `/tasks/${tasks[name].id}${tab ? `?tab=${tab}` : ""}`,
  };
}

function emptyLists(page) {
  return page.route(/\/v1\/(tasks|projects|workers)(\?|$)/, (route) =>
    route.fulfill({ json: { items: [], next: null } }),
  );
}

/** Only a record from another version has an unknown verification, so the answers are rewritten. */
async function forgetVerification(page, { tasks }) {
  const { id } = tasks.unknown;
  const unknown = { ...(await tasks.unknown.get()), verification: { kind: "unknown" } };
  const receipt = makeReceipt(unknown, "handbook");
  await page.route(`**/v1/tasks/${id}`, (route) => route.fulfill({ json: unknown }));
  await page.route(`**/v1/tasks/${id}/receipt*`, (route) =>
    route.fulfill(
      route.request().url().includes("markdown") ? { body: receiptMarkdown(receipt) } : { json: receipt },
    ),
  );
  await page.route(/\/v1\/tasks(\?|$)/, async (route) => {
    const list = await (await route.fetch()).json();
    await route.fulfill({
      json: { ...list, items: list.items.map((one) => (one.id === id ? unknown : one)) },
    });
  });
}
