import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { startInstall } from "../support/daemon.ts";
import { eventually } from "../support/eventually.ts";
import { canIsolate } from "../support/needs.ts";
import { handleOn, repoIn, script } from "../support/scenario.ts";
import { handbook, tempo } from "./projects.ts";
import { screens } from "./screens.ts";
import { site } from "./site.ts";
import { stories } from "./stories.ts";

/** A daemon with a task in every state, and the screens that show them. The caller stops `install`. */
export async function seed({ agent } = {}) {
  // As many slots as there are held steps, so that one more task stays queued.
  const args = ["--concurrency", "3", "--memory", "64G"];
  // `claude` gives up on a silent model after five minutes, and a held step must outlast every visit.
  const hour = "3600000";
  const install = await startInstall({
    agent,
    args,
    env: { CLAUDE_STREAM_IDLE_TIMEOUT_MS: hour, API_TIMEOUT_MS: hour },
  });
  try {
    // One story has a kill command for the guard to deny. It may be tried only in a PID namespace.
    expect(canIsolate() && (await install.client.status()).containment.isIsolated).toBe(true);
    const projects = {};
    for (const [name, files] of Object.entries({ tempo, handbook, tides: site })) {
      const repo = repoIn(install, files, { name }).path;
      // A story whose screens show the baseline asks for one.
      const settings = { testConcurrency: 3, baseline: false };
      projects[name] = (await install.client.createProject({ repo, settings })).id;
    }
    for (const name of ["agency", "client"]) {
      const folder = join(install.folder, `.claude-${name}`);
      mkdirSync(folder);
      await install.client.createAccount({ label: "work", folder });
    }
    const tasks = {};
    const start = async (name) => {
      tasks[name] = await startStory(install, projects, stories[name]);
      return tasks[name];
    };
    await seedSettled(install, start);
    await seedRunning(install, start);
    return { install, projects, tasks, screens };
  } catch (error) {
    await install.stop();
    throw error;
  }
}

async function seedSettled({ client }, start) {
  const parks = (reason) => async (task) => expect((await task.run()).parked).toMatchObject({ reason });
  const selfChecks = async (task) => expect((await task.run()).verification).toEqual({ kind: "self" });
  const endings = {
    cancelled: (task) => task.settled().then(() => client.cancel(task.id)),
    unknown: selfChecks,
    "self-checked": selfChecks,
    async verified(task) {
      expect(await task.run()).toMatchObject({ verification: { kind: "server" } });
      await reaches(task, { proof: { status: "fails_without" } });
    },
    async "layout-fixed"(task) {
      expect(await task.run()).toMatchObject({ state: "done", findings: [], preview: { problem: null } });
    },
    "layout-parked": parks("evidence"),
    answered: async (task) => expect((await task.settled()).answer).toContain("RangeError"),
    paused: (task) => task.turn(0).then(() => client.pause(task.id)),
    budget: parks("budget"),
    "out-of-memory": async (task) => expect((await task.run()).testRuns[0].outcome).toBe("out_of_memory"),
    stalled: parks("stalled"),
    evidence: parks("evidence"),
    question: parks("question"),
    async approval(task) {
      await task.settled();
      await client.revise(task.id, stories.approval.note);
      expect((await task.settled()).plan.revision).toBe(2);
    },
  };
  // Submitted one by one, so that the lists have the same order on every run.
  const started = [];
  for (const [name, end] of Object.entries(endings)) started.push([await start(name), end]);
  await Promise.all(started.map(([task, end]) => end(task)));
}

async function seedRunning({ client }, start) {
  const [verifying, implementing] = [await start("verifying"), await start("implementing")];
  const planning = await start("planning");
  await Promise.all([verifying.approve(), implementing.approve()]);
  await verifying.printed("reads minutes");
  await eventually(() => expect(implementing.requests.at(-1)).toMatchObject({ turn: 1, step: 1 }));
  await client.say(implementing.id, stories.implementing.message);
  await planning.turn(0);
  await reaches(await start("queued"), { state: "queued" });
}

async function startStory(install, projects, story) {
  const { prompt, project = "tempo", kind, settings, files = {}, turns } = story;
  const uploads = Object.entries(files).map(([name, bytes]) => install.client.upload(name, bytes));
  const attachments = (await Promise.all(uploads)).map(({ id }) => id);
  const model = scriptFor(install, prompt, turns);
  const { id } = await install.client.createTask({
    project: projects[project],
    kind,
    prompt,
    attachments,
    settings,
  });
  return { ...model, ...handleOn(install, id), prompt };
}

/** Like `script`, for a prompt that people will see: its longest run of plain words is the marker. */
function scriptFor(install, prompt, turns) {
  const model = script(install, turns);
  const [marker] = prompt.split(/["\n]/).toSorted((a, b) => b.length - a.length);
  install.scripts.set(marker, install.scripts.get(model.prompt.split("\n").at(-1)));
  return model;
}

function reaches(task, expected) {
  return eventually(async () => expect(await task.get()).toMatchObject(expected));
}
