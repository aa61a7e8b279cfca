import { makeReceipt } from "@shonin/core/verification/receipt";
import { receiptMarkdown } from "@shonin/core/verification/receipt-markdown";
import { desktop, openPage, watchRequests } from "../support/browser.ts";

const tabs = ["plan", "transcript", "tests", "changes", "receipt"];
const press = (name) => (page) => page.getByRole("button", { name }).click();

/**
 * Every screen of the seeded daemon. To add one, append it: it is then photographed and checked.
 * `path` may be a function of the seed. `before` runs ahead of the visit, and `act` after it; neither may
 * change what the daemon holds. `leavesDraft` says that the page keeps what `act` did.
 * `isUnverified` puts the whole screen under the wording rule.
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
  { name: "stats", path: "/stats" },
  { name: "accounts", path: "/accounts" },
  { name: "workers", path: "/workers" },
  { name: "workers-none", path: "/workers", before: emptyLists },
  { name: "tokens", path: "/tokens", act: press("Revoke") },
  { name: "tokens-member", path: "/tokens", before: asRole("member") },
  { ...task("approval"), name: "approval-member", before: asRole("member") },
  { name: "project-viewer", path: ({ projects }) => `/projects/${projects.tempo}`, before: asRole("viewer") },
  { name: "inbox-viewer", path: "/", before: asRole("viewer") },
  { name: "projects", path: "/projects" },
  { name: "project", path: ({ projects }) => `/projects/${projects.tempo}`, act: press("Remove project") },
  ...["queued", "planning", "implementing", "verifying", "approval", "question"].map((name) => task(name)),
  ...["stalled", "out-of-memory", "budget", "evidence", "cancelled"].map((name) => task(name)),
  { ...task("approval"), name: "approval-note", act: writeNote, leavesDraft: true },
  { ...task("approval"), name: "approval-edit", act: press("Edit plan"), leavesDraft: true },
  task("answered"),
  task("paused"),
  {
    name: "new-task-question",
    path: "/new",
    act: (page) => page.getByLabel("Ask a question").check(),
    leavesDraft: true,
  },
  {
    ...task("verified", "plan"),
    name: "verified-conflict",
    before: withRefusedMerge,
    act: press("Choose the branch"),
  },
  {
    ...task("approval"),
    name: "approval-revisions",
    act: (page) => page.getByText("Changes since revision 1").click(),
  },
  { ...task("question"), name: "question-cancel", act: press("Cancel task") },
  { ...task("question"), name: "question-unsent", act: replyTooLate, leavesDraft: true },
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

/** The task has another park by the time that the screen is opened again. */
async function replyTooLate(page) {
  const { pathname } = new URL(page.url());
  await page.getByRole("textbox", { name: "Reply" }).fill("Use UTC, and keep the old format for exports.");
  await page.route(`**/v1${pathname}`, async (route) => {
    const now = await (await route.fetch()).json();
    await route.fulfill({ json: { ...now, parked: { ...now.parked, id: "next" } } });
  });
  await page.evaluate(goAfresh, pathname);
  await page.getByRole("region", { name: "Unsent reply" }).waitFor();
}

async function writeNote(page) {
  await page.getByLabel("Note to the agent").fill("Negative durations turn up in this log.");
  const file = { name: "server.log", mimeType: "text/plain", buffer: Buffer.from("took -5ms\n") };
  await page.locator("input[type=file]").setInputFiles(file);
  await page.getByRole("button", { name: "Remove server.log" }).waitFor();
}

async function withRefusedMerge(page, { tasks }) {
  const task = await tasks.verified.get();
  const { commit, base } = task;
  const summary = "Both sides changed the pattern. I kept mine, which drops the support for `1.5h`.";
  const json = {
    ...task,
    conflicts: [
      { onto: "main", paths: ["src/duration.js"], commit: base.commit, resolvedIn: commit, summary },
    ],
    merge: {
      status: "refused",
      target: "main",
      message: "README.md has uncommitted changes.",
      commitMessage: null,
    },
  };
  await page.route(`**/v1/tasks/${task.id}`, (route) => route.fulfill({ json }));
}

function asRole(role) {
  return (page) =>
    page.route("**/v1/session", (route) => route.fulfill({ json: { id: "t", name: "ci", role } }));
}

/**
 * Gives `show`, which opens a screen and waits until it has all that it asked for. Screens take turns in one
 * page, or in another when signed out, because a new page costs a new process. It is loaded again only around
 * a screen that changes it, since a load also discards axe and its compiled code.
 */
export function createViewer(browser, seeded) {
  const pages = new Map();
  return async function show({ path, isSignedIn = true, before, act, leavesDraft, viewport = desktop }) {
    if (!pages.has(isSignedIn)) {
      const opened = await openPage(browser, seeded.install, { isSignedIn });
      await opened.page.addInitScript(() => sessionStorage.clear());
      await forgetVerification(opened.page.context(), seeded);
      pages.set(isSignedIn, { ...opened, untilStill: watchRequests(opened.page) });
    }
    const viewer = pages.get(isSignedIn);
    const { page, errors, untilStill, isUntouched } = viewer;
    viewer.isUntouched = isSignedIn && !before && !leavesDraft;
    errors.length = 0;
    await page.unrouteAll();
    await page.emulateMedia({ colorScheme: "light" });
    await page.setViewportSize(viewport);
    await before?.(page, seeded);
    const address = typeof path === "function" ? path(seeded) : path;
    if (isUntouched && !before) await page.evaluate(goAfresh, address);
    else await page.goto(address);
    await page.getByRole("heading", { level: 1 }).first().waitFor();
    await untilStill();
    if (act) await act(page, seeded).then(untilStill);
    return { page, errors, untilStill };
  };
}

/** By way of no screen, so that the last one's state is gone even if the path is the same. */
async function goAfresh(address) {
  history.pushState(null, "", "/nowhere");
  await new Promise((resolve) => setTimeout(resolve));
  history.pushState(null, "", address);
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
async function forgetVerification(context, { tasks }) {
  const { id } = tasks.unknown;
  const unknown = { ...(await tasks.unknown.get()), verification: { kind: "unknown" } };
  const receipt = makeReceipt(unknown, "handbook");
  await context.route(`**/v1/tasks/${id}`, (route) => route.fulfill({ json: unknown }));
  await context.route(`**/v1/tasks/${id}/receipt*`, (route) =>
    route.fulfill(
      route.request().url().includes("markdown") ? { body: receiptMarkdown(receipt) } : { json: receipt },
    ),
  );
  await context.route(/\/v1\/tasks(\?|$)/, async (route) => {
    const list = await (await route.fetch()).json();
    await route.fulfill({
      json: { ...list, items: list.items.map((one) => (one.id === id ? unknown : one)) },
    });
  });
}
