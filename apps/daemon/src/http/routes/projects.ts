import {
  createProjectSchema,
  idSchema,
  projectsQuerySchema,
  type UpdateProject,
  updateProjectSchema,
} from "@shonin/core/api/requests";
import { type Project, pageOf, projectContentsSchema, projectSchema } from "@shonin/core/api/responses";
import { defaultSettings, type ProjectSettings, projectOnlyKeys } from "@shonin/core/project/settings";
import { hidden, hideValues, withoutHidden } from "@shonin/core/secrets/hidden";
import { withoutCredentials } from "@shonin/core/secrets/urls";
import { changeAccount } from "../../accounts/choose.ts";
import { clearRemoved } from "../../clear-removed.ts";
import { mirrorNameOf } from "../../repositories.ts";
import type { Runtime } from "../../runtime.ts";
import { findProject, listProjects, type StoredProject, updateProject } from "../../store/projects.ts";
import { readContents, removeProject } from "../../store/remove-project.ts";
import type { App } from "../app.ts";
import { addProject, checkMove, resumeStranded } from "../intake/register.ts";
import { HttpProblem } from "../problems.ts";

export function projectRoutes(app: App, runtime: Runtime): void {
  const { db } = runtime;

  app.post(
    "/v1/projects",
    {
      schema: {
        summary: "Register a repository, or find the project that it has",
        body: createProjectSchema,
        response: { 200: projectSchema, 201: projectSchema },
      },
    },
    async ({ body }, reply) => {
      const { project, isNew } = await addProject(runtime, body);
      return reply.code(isNew ? 201 : 200).send(presentProject(project));
    },
  );

  app.get(
    "/v1/projects",
    {
      schema: {
        summary: "List projects, oldest first",
        querystring: projectsQuerySchema,
        response: { 200: pageOf(projectSchema) },
      },
    },
    async ({ query }) => {
      const { items, next } = await listProjects(db, query);
      return { items: items.map(presentProject), next };
    },
  );

  app.get(
    "/v1/projects/:id",
    { schema: { summary: "Read a project", params: idSchema, response: { 200: projectSchema } } },
    async ({ params }) => presentProject(await findProject(db, params.id)),
  );

  app.patch(
    "/v1/projects/:id",
    {
      schema: {
        summary: "Change a project",
        params: idSchema,
        body: updateProjectSchema,
        response: { 200: projectSchema },
      },
    },
    async ({ params, body, caller }) => {
      const before = await findProject(db, params.id);
      const { id, settings: saved } = before;
      const place = body.repo === undefined ? null : await checkMove(runtime, before, body.repo);
      const settings = await changeAccount(
        db,
        body.settings ?? {},
        mergeSettings(saved, { unset: body.unset }),
      );
      const change = (project: StoredProject): StoredProject => ({
        ...project,
        ...place,
        name: body.name ?? project.name,
        settings: mergeSettings(project.settings, { ...body, settings }),
      });
      const changed = await updateProject(db, id, change);
      if (changed.repo !== before.repo) await resumeStranded(runtime, before, caller.name);
      return presentProject(changed);
    },
  );

  app.get(
    "/v1/projects/:id/contents",
    {
      config: { role: "admin" },
      schema: {
        summary: "What would go with a project",
        params: idSchema,
        response: { 200: projectContentsSchema },
      },
    },
    async ({ params }) => readContents(db, await findProject(db, params.id)),
  );

  app.delete(
    "/v1/projects/:id",
    {
      schema: {
        summary: "Remove a project, with its tasks",
        params: idSchema,
        response: { 200: projectSchema },
      },
    },
    async ({ params }) => {
      const project = await findProject(db, params.id);
      await removeProject(db, project, mirrorNameOf(project));
      await clearRemoved(runtime).catch((err: unknown) =>
        runtime.log.warn({ err }, "Some files are left for later"),
      );
      return presentProject(project);
    },
  );
}

function presentProject({ mirror: _mirror, ...project }: StoredProject): Project {
  const { env, holdout } = project.settings;
  const hiddenEnv = env && { env: hideValues(env) };
  const repo = withoutCredentials(project.repo, hidden);
  return {
    ...project,
    repo,
    settings: { ...project.settings, ...hiddenEnv, ...(holdout && { holdout: hidden }) },
  };
}

function mergeSettings(
  saved: ProjectSettings,
  { settings = {}, unset = [] }: UpdateProject,
): ProjectSettings {
  const keys = [...Object.keys(defaultSettings), ...projectOnlyKeys];
  const unknown = unset.find((key) => !key.startsWith("env.") && !keys.includes(key));
  if (unknown !== undefined)
    throw new HttpProblem(400, `unset must name settings; there is no "${unknown}".`);

  const variables = Object.entries({ ...saved.env, ...withoutHidden(settings.env) }).filter(
    ([name]) => !unset.includes(`env.${name}`),
  );
  const merged = {
    ...saved,
    ...settings,
    ...(settings.holdout === hidden && { holdout: saved.holdout }),
    env: variables.length > 0 ? Object.fromEntries(variables) : undefined,
  };
  return Object.fromEntries(
    Object.entries(merged).filter(([key, value]) => value !== undefined && !unset.includes(key)),
  );
}
