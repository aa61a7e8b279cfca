import { existsSync } from "node:fs";
import { readFile, rename } from "node:fs/promises";
import { join } from "node:path";
import type { Preview, Shot, ShotReport } from "@shonin/core/api/preview";
import { withPreviewDefaults } from "@shonin/core/project/preview";
import type { PreviewSetting } from "@shonin/core/project/settings";
import { limitsFor } from "@shonin/core/project/units";
import { describeRun } from "@shonin/core/verification/excerpt";
import { inCheckFolder } from "../workspace/check-folder.ts";
import type { Sandbox } from "../workspace/sandbox.ts";
import { planServices } from "../workspace/services.ts";
import { hashOf } from "../workspace/setup-inputs.ts";
import { commandVariables, print } from "../workspace/shell.ts";
import { type Shoot, shoot } from "./browser.ts";

/** `folder` keeps the base's pictures for later previews. `save` stores one, and gives its id. */
export type Album = { folder: string; save(bytes: Buffer): Promise<string> };

type Setting = Required<PreviewSetting>;
type Seen = ShotReport | { problem: string };

/** No name in `services` can start so. */
const server = "_preview";

/** Photographs the base and `commit`. Null if the project has no preview. */
export async function previewCommit(sandbox: Sandbox, commit: string, album: Album): Promise<Preview | null> {
  const { base, settings, emit, redactor } = sandbox;
  if (settings.preview === false) return null;
  const setting = withPreviewDefaults(settings.preview);
  const { setup, build, env, copy, services } = settings;
  const ofBase = join(album.folder, hashOf([base.commit, setting, setup, build, env, copy, services]));
  const out = join(album.folder, "latest");

  let baseProblem: string | null = null;
  if (!existsSync(ofBase)) {
    await emit({ type: "notice", text: "Looking at the base commit in a browser." });
    const seen = await photograph(sandbox, setting, base.commit, { out, against: null });
    if ("problem" in seen) baseProblem = seen.problem;
    else await rename(out, ofBase);
  }
  await emit({ type: "notice", text: "Looking at the change in a browser." });
  const seen = await photograph(sandbox, setting, commit, {
    out,
    against: baseProblem === null ? ofBase : null,
  });
  if ("problem" in seen) return { commit, problem: seen.problem, baseProblem, shots: [], findings: [] };

  const shots = await Promise.all(seen.shots.map((shot) => store(album, shot)));
  const findings = seen.findings.map((each) => ({
    ...each,
    message: redactor.redact(each.message),
    element: redactor.redact(each.element),
  }));
  return { commit, problem: null, baseProblem, shots, findings };
}

function photograph(
  sandbox: Sandbox,
  setting: Setting,
  commit: string,
  folders: Pick<Shoot, "out" | "against">,
): Promise<Seen> {
  const { paths, viewports } = setting;
  return inCheckFolder(sandbox, commit, async ({ path, failed }) => {
    if (failed) return { problem: describeRun(failed, 2048) };
    return whileServing(sandbox, setting, path, (origin) =>
      shoot(sandbox, { urls: paths.map((each) => origin + each), viewports, ...folders }),
    );
  });
}

/** The preview is one more service. The browser runs apart from it, so that it cannot touch the pictures. */
async function whileServing(
  sandbox: Sandbox,
  { command, paths: [page = "/"] }: Setting,
  folder: string,
  use: (origin: string) => Promise<Seen>,
): Promise<Seen> {
  const { settings, signal } = sandbox;
  const preview = { command, page, title: "The preview" };
  const services = await planServices(sandbox, folder, { ...settings.services, [server]: preview });
  const stop = new AbortController();
  let seeing = null as Promise<Seen> | null;
  const onReady = (): void => {
    seeing ??= services.originOf(server).then(use);
    const end = (): void => stop.abort();
    seeing.then(end, end);
  };

  await sandbox.emit({ type: "command_started", phase: "preview", command, folder: "check" });
  const ended = await sandbox.run(
    services.wrap({
      argv: ["/bin/sh", "-c", "echo ready; exec sleep 86400"],
      cwd: folder,
      // Dev servers open a browser of their own, unless BROWSER says not to.
      env: { BROWSER: "none", ...commandVariables(sandbox) },
      onOutput: (_chunk, stream) => (stream === "stdout" ? onReady() : undefined),
      signal: AbortSignal.any([signal, stop.signal]),
    }),
    limitsFor(settings, "test"),
  );
  const seen = await seeing;
  signal.throwIfAborted();
  await print(sandbox, "preview", await services.logOf(server));
  if (seen) return seen;
  const { summary = "The preview could not start.", log = "" } = (await services.findTrouble(ended)) ?? {};
  return { problem: describeRun({ summary: sandbox.explain(summary, log), command, output: log }, 2048) };
}

async function store(
  album: Album,
  { file, before, difference, ...shot }: ShotReport["shots"][number],
): Promise<Shot> {
  const save = async (path: string): Promise<string> => album.save(await readFile(path));
  return {
    ...shot,
    before: before && (await save(before)),
    after: await save(file),
    difference: difference && (await save(difference)),
  };
}
