import { type Author, authorSchema } from "@shonin/core/api/commit";
import type { CreateTask } from "@shonin/core/api/requests";
import type { Caller } from "@shonin/core/api/responses";
import { whyNotDecide } from "@shonin/core/people/decisions";
import { mayChooseCommands, whyNotBase, whyNotSet } from "@shonin/core/people/settings";
import { resolveSettings } from "@shonin/core/project/resolve";
import { toolchainVariables } from "@shonin/core/run/environment";
import { hideValues, withoutHidden } from "@shonin/core/secrets/hidden";
import type { Created } from "@shonin/core/task/begin";
import { chooseAccount } from "../../accounts/choose.ts";
import { type CommitSettings, readCommitSettings } from "../../commit-settings.ts";
import { localAuthor } from "../../git/local-config.ts";
import type { Mirror } from "../../git/mirror.ts";
import { notices } from "../../git/notices.ts";
import { IDENTITY } from "../../git/run.ts";
import { pinName } from "../../repositories.ts";
import type { Runtime } from "../../runtime.ts";
import { findProject } from "../../store/projects.ts";
import { forbid } from "../access/roles.ts";
import { HttpProblem } from "../problems.ts";

export type Intake = {
  facts: Omit<
    Created,
    "type" | "kind" | "prompt" | "attachments" | "answerOf" | "mayInvestigate" | "by" | "after" | "backlog"
  >;
  /** Whether the submitter could approve the task. */
  mayInvestigate: boolean;
  /** For the task's steps, and for no event or answer. */
  environment: Record<string, string>;
};

/** Fixes a task's base and settings. They are read once, here, so that an agent cannot change them by editing a file. */
export async function resolveTask(
  { db, repositories }: Runtime,
  request: Omit<CreateTask, "prompt">,
  person: Caller,
): Promise<Intake> {
  const project = await findProject(db, request.project);
  const mirror = repositories.mirrorOf(project);
  await mirror.fetch();
  const base = await mirror.resolveBase(request.base);
  const { env: _readByEachStep, ...record } = project.settings;
  const { notices: settingsNotices, ...committed } = await readOrRefuse(mirror, base.commit);
  const layers = { project: record, ...committed };

  const offered = resolveSettings(layers).settings;
  forbid(whyNotSet(person, request.settings, offered));
  if (request.base !== undefined && !mayChooseCommands(person)) {
    const { file, detected } = await readOrRefuse(mirror, (await mirror.resolveBase()).commit);
    forbid(whyNotBase(person, offered, resolveSettings({ project: record, file, detected }).settings));
  }

  const own = withoutHidden(request.settings?.env);
  const task = { ...request.settings, env: request.settings?.env && hideValues(own) };
  const { settings, sources } = await chooseAccount(db, resolveSettings({ ...layers, task }));
  const [author, baseNotices] = await Promise.all([
    request.author ?? authorOf(person, mirror),
    notices(mirror, base.commit),
    mirror.pin(pinName(base.commit), base.commit),
  ]);
  // PATH decides which program a command's name runs.
  const toolchain = mayChooseCommands(person) ? request.toolchain : undefined;

  return {
    facts: {
      project: project.id,
      base,
      author,
      settings,
      sources,
      notices: [...baseNotices, ...settingsNotices],
    },
    mayInvestigate:
      whyNotDecide(person, "approve", { createdBy: person.name, isUnseconded: false }, project.settings) ===
      null,
    environment: { ...toolchainVariables(toolchain ?? {}), ...own },
  };
}

/** The daemon's first token names nobody, and belongs to whoever commits in the repositories on its machine. */
async function authorOf({ name, fullName, email }: Caller, mirror: Mirror): Promise<Author> {
  const local =
    name === "admin" && email === null ? authorSchema.safeParse(await localAuthor(mirror)).data : undefined;
  return local ?? { name: fullName ?? name, email: email ?? (name.includes("@") ? name : IDENTITY.email) };
}

async function readOrRefuse(mirror: Mirror, commit: string): Promise<CommitSettings> {
  const read = await readCommitSettings(mirror, commit);
  if ("error" in read) throw new HttpProblem(422, `${read.error}\nMend the file and commit it.`);
  return read;
}
