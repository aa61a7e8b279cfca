import type { CreateTask } from "@shonin/core/api/requests";
import type { Person } from "@shonin/core/people/roles";
import { mayChooseCommands, whyNotBase, whyNotSet } from "@shonin/core/people/settings";
import { detectionFiles, detectSettings } from "@shonin/core/project/detect";
import { resolveSettings } from "@shonin/core/project/resolve";
import type { SettingsPatch } from "@shonin/core/project/settings";
import { parseSettingsFile } from "@shonin/core/project/settings-file";
import { toolchainVariables } from "@shonin/core/run/environment";
import { secretsInVariable } from "@shonin/core/secrets/variables";
import type { Created } from "@shonin/core/task/begin";
import { chooseAccount } from "../../accounts/choose.ts";
import type { Mirror } from "../../git/mirror.ts";
import { notices } from "../../git/notices.ts";
import { pinName } from "../../repositories.ts";
import type { Services } from "../../services.ts";
import { findProject } from "../../store/projects.ts";
import { forbid } from "../access/roles.ts";
import { HttpProblem } from "../problems.ts";

export type Intake = {
  facts: Omit<Created, "type" | "prompt" | "by" | "after" | "backlog">;
  /** For the task's steps, and for no event or answer. */
  environment: Record<string, string>;
};

const settingsFile = "shonin.toml";

/** Fixes a task's base and settings. They are read once, here, so that an agent cannot change them by editing a file. */
export async function resolveTask(
  { db, repositories }: Services,
  request: Omit<CreateTask, "prompt">,
  person: Person,
): Promise<Intake> {
  const project = await findProject(db, request.project);
  const mirror = repositories.mirrorOf(project.repo);
  await mirror.fetch();
  const base = await mirror.resolveBase(request.base);
  const { env: projectSecrets, ...record } = project.settings;
  const layers = { project: record, ...(await readLayers(mirror, base.commit)) };

  const offered = resolveSettings(layers).settings;
  forbid(whyNotSet(person, request.settings, offered));
  if (request.base !== undefined && !mayChooseCommands(person)) {
    const usual = await readLayers(mirror, (await mirror.resolveBase()).commit);
    forbid(whyNotBase(person, offered, resolveSettings({ project: record, ...usual }).settings));
  }

  const { settings, sources } = await chooseAccount(
    db,
    resolveSettings({ ...layers, task: request.settings }),
  );
  const [baseNotices] = await Promise.all([
    notices(mirror, base.commit),
    mirror.pin(pinName(base.commit), base.commit),
  ]);
  // PATH decides which program a command's name runs.
  const toolchain = mayChooseCommands(person) ? request.toolchain : undefined;

  // Settings are shown to every reader, so the task's own secrets are kept with the project's.
  const taskSecrets = Object.fromEntries(
    Object.entries(request.settings?.env ?? {}).filter((entry) => secretsInVariable(...entry).length > 0),
  );
  const secrets = { ...projectSecrets, ...taskSecrets };

  // A step's `env` setting is laid over its secrets, so what a secret outranks must go.
  const isOutranked = (name: string): boolean =>
    name in taskSecrets || (name in secrets && request.settings?.env?.[name] === undefined);
  const env = Object.fromEntries(Object.entries(settings.env).filter(([name]) => !isOutranked(name)));
  return {
    facts: { project: project.id, base, settings: { ...settings, env }, sources, notices: baseNotices },
    environment: { ...toolchainVariables(toolchain ?? {}), ...secrets },
  };
}

/** The settings that a commit brings with it. */
async function readLayers(
  mirror: Mirror,
  commit: string,
): Promise<Record<"file" | "detected", SettingsPatch>> {
  const [files, contents] = await Promise.all([
    mirror.listFiles(commit),
    mirror.readFiles(commit, [settingsFile, ...detectionFiles]),
  ]);
  const file = parseSettingsFile(contents[settingsFile] ?? "");
  if ("error" in file) throw new HttpProblem(422, `${file.error}\nMend the file and commit it.`);
  const paths = files.map(({ path }) => path);
  return { file: file.settings, detected: detectSettings({ paths, contents }) };
}
