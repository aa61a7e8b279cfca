import { isAbsolute } from "node:path";
import {
  createProjectSchema,
  idSchema,
  projectsQuerySchema,
  type UpdateProject,
  updateProjectSchema,
} from "@shonin/core/api/requests";
import { type Project, pageOf, projectSchema } from "@shonin/core/api/responses";
import { defaultSettings, type ProjectSettings, projectOnlyKeys } from "@shonin/core/project/settings";
import { withoutCredentials } from "@shonin/core/secrets/urls";
import { changeAccount } from "../../accounts/choose.ts";
import type { Services } from "../../services.ts";
import { newId } from "../../store/ids.ts";
import { findProject, insertProject, listProjects, updateProject } from "../../store/projects.ts";
import type { App } from "../app.ts";
import { HttpProblem } from "../problems.ts";

const hidden = "(hidden)";

export function projectRoutes(app: App, { db, repositories }: Services): void {
  app.post(
    "/v1/projects",
    {
      schema: {
        summary: "Register a repository",
        body: createProjectSchema,
        response: { 201: projectSchema },
      },
    },
    async ({ body: { repo, name = nameOf(repo), settings = {} } }, reply) => {
      if (!isAbsolute(repo) && !repo.includes(":")) {
        throw new HttpProblem(400, `repo must be an absolute path or a git URL; got "${repo}".`);
      }
      await repositories.mirrorOf(repo).fetch();
      const project = { id: newId(), name, repo, settings: await changeAccount(db, settings, {}) };
      await insertProject(db, project);
      return reply.code(201).send(presentProject(project));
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
    async ({ params, body }) => {
      const { id, settings: saved } = await findProject(db, params.id);
      const settings = await changeAccount(
        db,
        body.settings ?? {},
        mergeSettings(saved, { unset: body.unset }),
      );
      const change = (project: Project): Project => ({
        ...project,
        name: body.name ?? project.name,
        settings: mergeSettings(project.settings, { ...body, settings }),
      });
      return presentProject(await updateProject(db, id, change));
    },
  );
}

function presentProject(project: Project): Project {
  const { env, holdout } = project.settings;
  const hiddenEnv = env && { env: Object.fromEntries(Object.keys(env).map((name) => [name, hidden])) };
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

  // A client that reads a project and writes it back must not replace its secrets with their mask.
  const given = Object.entries(settings.env ?? {}).filter(([, value]) => value !== hidden);
  const variables = [...Object.entries(saved.env ?? {}), ...given].filter(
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

function nameOf(repo: string): string {
  return (
    withoutCredentials(repo)
      .replace(/(?<=:\/\/.*)[?#].*/, "")
      .replace(/\/?(\.git)?\/*$/, "")
      .split(/[/:@]/)
      .at(-1) || "project"
  );
}
