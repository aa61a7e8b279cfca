import { randomUUID } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { eventually } from "./eventually.ts";
import { makeRepo } from "./repo.ts";

export const sum = {
  broken: "exports.sum = (a, b) => a - b;\n",
  fixed: "exports.sum = (a, b) => a + b;\n",
  /** Wrong in the same way for every `variant`, in a different tree. */
  stillBroken: (variant) => `exports.sum = (a, b) => a * b; // ${variant}\n`,
};

export const sumProject = {
  "sum.js": sum.broken,
  "check.js":
    'const got = require("./sum.js").sum(2, 3);\nconsole.log("sum gave", got);\nprocess.exit(got === 5 ? 0 : 1);\n',
  "shonin.toml": 'test = "node check.js"\n',
};

// A turn is a list of the model's replies, one for each request. A reply may be a function of that request.
export const done = (text = "Changed it.") => ({ text: `${text}\n\nSHONIN: done` });
export const plans = (text = "Add in place of subtracting.") => [done(text)];
export const bash = (command) => ({ tool: "Bash", input: { command } });
export const write = (path, text) => bash(`cat > ${path} <<'END'\n${text}END`);
export const writes = (text) => [write("sum.js", text), done()];
export const fixes = writes(sum.fixed);
export const hang = () => new Promise(() => {});

/** Scripts the model for one task, which it knows by the marker in the prompt. */
export function script(install, turns) {
  const marker = randomUUID();
  const requests = [];
  let turn = -1;
  install.scripts.set(marker, (request) => {
    if (request.step === 0) turn += 1;
    requests.push({ ...request, turn });
    const reply = turns[turn]?.[request.step] ?? {
      text: `The script has no turn ${turn}, step ${request.step}.`,
    };
    return typeof reply === "function" ? reply(request) : reply;
  });
  return {
    prompt: `Fix the sum\n\n${marker}`,
    requests,
    /** The last request of a turn, once that turn has begun. */
    async turn(index) {
      await eventually(() => expect(turn).toBeGreaterThanOrEqual(index));
      return requests.findLast((request) => request.turn === index);
    },
  };
}

export function repoIn(install, files = sumProject, options = {}) {
  return makeRepo(files, { parent: mkdtempSync(join(install.folder, "repo-")), ...options });
}

/** Submits a task over the API, in a repository and a project of its own unless it is given them. That tries no mutants. */
export async function submit(
  install,
  turns,
  { files, repo = repoIn(install, files), project, projectSettings, ...request } = {},
) {
  const model = script(install, turns);
  const projectId =
    project ??
    (
      await install.client.createProject({
        repo: repo.path,
        settings: { mutation: false, ...projectSettings },
      })
    ).id;
  const { id } = await install.client.createTask({ project: projectId, prompt: model.prompt, ...request });
  return { ...model, ...handleOn(install, id), repo, project: projectId };
}

export function handleOn(install, id) {
  const handle = {
    id,
    get: () => install.client.getTask(id),
    /** The task, once it waits for a person or is finished. */
    async settled() {
      for await (const _frame of install.client.followTask(id, {
        until: "settled",
        after: (await handle.get()).seq,
      }));
      return handle.get();
    },
    async approve(settings) {
      const task = await handle.settled();
      expect(task, JSON.stringify(task.parked)).toMatchObject({ state: "awaiting_approval" });
      return install.client.approve(id, { planHash: task.plan.hash, settings });
    },
    /** Approves the plan, and waits for what comes of it. */
    async run(settings) {
      await handle.approve(settings);
      return handle.settled();
    },
    async reply(body = {}) {
      await install.client.reply(id, body);
      return handle.settled();
    },
    async events(type) {
      const lines = (await (await install.client.log(id)).text()).trim().split("\n");
      return lines
        .map((line) => JSON.parse(line))
        .filter((event) => type === undefined || event.type === type);
    },
    /** Waits until a command of the task has printed `text`. */
    printed: (text) =>
      eventually(async () =>
        expect((await handle.events("command_output")).map((event) => event.text).join("")).toContain(text),
      ),
  };
  return handle;
}

/** The pids whose command line holds `marker`. It only looks. */
export function processesWith(marker) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(marker);
    } catch {
      return false;
    }
  });
}

/** A reply that the model holds back until the test lets it go. */
export function held(reply) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  return Object.assign(() => released.then(() => reply), { release });
}
