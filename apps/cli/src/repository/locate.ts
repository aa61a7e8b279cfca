import type { Project } from "@shonin/core/api/responses";
import { connect, type Daemon } from "../daemon/connect.ts";
import { noticesFor } from "./notices.ts";
import { ensureProject } from "./project.ts";
import { repositoryRoot } from "./root.ts";

export type Whereabouts = { project?: string; repo?: string };

/** `root` is null outside a repository. */
export type Located = { daemon: Daemon; project: Project; root: string | null; notices: string[] };

/** Where the task goes, and what of this checkout it will lack. */
export async function locate(options: Whereabouts): Promise<Located> {
  if (options.project !== undefined) {
    const [daemon, root] = await Promise.all([connect(), repositoryRoot(options.repo).catch(() => null)]);
    const project = await daemon.client.getProject(options.project);
    return { daemon, project, root, notices: root === null ? [] : await noticesFor(daemon, root) };
  }
  const root = await repositoryRoot(options.repo);
  const daemon = await connect();
  const [project, notices] = await Promise.all([ensureProject(daemon, root), noticesFor(daemon, root)]);
  return { daemon, project, root, notices };
}
