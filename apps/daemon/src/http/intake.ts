import type { CreateTask } from "@shonin/core/api/requests";
import { detectionFiles, detectSettings } from "@shonin/core/project/detect";
import { resolveSettings } from "@shonin/core/project/resolve";
import { parseSettingsFile } from "@shonin/core/project/settings-file";
import { toolchainVariables } from "@shonin/core/run/environment";
import type { Created } from "@shonin/core/task/begin";
import { notices } from "../git/notices.ts";
import { pinName } from "../repositories.ts";
import type { Services } from "../services.ts";
import { findProject } from "../store/projects.ts";
import { HttpProblem } from "./problems.ts";

export type Intake = {
  facts: Omit<Created, "type" | "prompt" | "by">;
  /** For the task's steps, and for no event or answer. */
  environment: Record<string, string>;
};

const settingsFile = "shonin.toml";

/** Fixes a task's base and settings. They are read once, here, so that an agent cannot change them by editing a file. */
export async function resolveTask(
  { db, repositories }: Services,
  request: Omit<CreateTask, "prompt">,
): Promise<Intake> {
  const project = await findProject(db, request.project);
  const mirror = repositories.mirrorOf(project.repo);
  await mirror.fetch();
  const base = await mirror.resolveBase(request.base);
  const [files, contents, baseNotices] = await Promise.all([
    mirror.listFiles(base.commit),
    mirror.readFiles(base.commit, [settingsFile, ...detectionFiles]),
    notices(mirror, base.commit),
    mirror.pin(pinName(base.commit), base.commit),
  ]);

  const file = parseSettingsFile(contents[settingsFile] ?? "");
  if ("error" in file) throw new HttpProblem(422, `${file.error}\nMend the file and commit it.`);
  const { env: secrets = {}, holdout: _holdout, ...record } = project.settings;
  const { settings, sources } = resolveSettings({
    task: request.settings,
    project: record,
    file: file.settings,
    detected: detectSettings({ paths: files.map(({ path }) => path), contents }).settings,
  });

  // A step's `env` setting is laid over its secrets, so what a secret outranks must go.
  const isOutranked = (name: string): boolean =>
    name in secrets && request.settings?.env?.[name] === undefined;
  const env = Object.fromEntries(Object.entries(settings.env).filter(([name]) => !isOutranked(name)));
  return {
    facts: { project: project.id, base, settings: { ...settings, env }, sources, notices: baseNotices },
    environment: { ...toolchainVariables(request.toolchain ?? {}), ...secrets },
  };
}
