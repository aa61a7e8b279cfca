import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { createTaskSchema } from "@shonin/core/api/requests";
import { toolchainVariables } from "@shonin/core/run/environment";
import { exactDollars } from "@shonin/core/text/dollars";
import { z } from "zod";
import { connect } from "../daemon/connect.ts";
import { gitAuthor } from "../repository/author.ts";
import { noticesFor } from "../repository/notices.ts";
import { ensureProject } from "../repository/project.ts";
import { repositoryRoot } from "../repository/root.ts";
import { answer } from "./answer.ts";
import { describeTask } from "./describe.ts";

// Setup and the baseline run before anyone approves, so nothing here may choose a command.
// That rules out `base` too: it picks the shonin.toml that is in force.
const submission = z.strictObject({
  prompt: createTaskSchema.shape.prompt.describe("What to do. The agent sees none of this conversation."),
  repo: z.string().min(1).optional().describe("A folder in the repository. Default: the working folder."),
  project: z.string().min(1).optional().describe("A project's name or id, in place of repo."),
  model: z.string().optional().describe("The agent's model. Default: the project's."),
  budgetUsd: z
    .number()
    .positive()
    .optional()
    .describe("A ceiling in US dollars, no higher than the project's."),
});

export function addSubmitTool(server: McpServer): void {
  server.registerTool(
    "submit_task",
    {
      description:
        "Start a task from the repository's last commit, and return at once. An agent plans it, which is billed; it is implemented only after a person approves the plan.",
      inputSchema: submission,
      annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false },
    },
    submit,
  );
}

async function submit({
  prompt,
  repo,
  project,
  ...settings
}: z.infer<typeof submission>): Promise<CallToolResult> {
  if (repo !== undefined && project !== undefined) throw new Error("Give repo or project, not both.");
  const target = project === undefined ? { root: await repositoryRoot(repo) } : { project };
  const daemon = await connect();
  const { client, isLocal } = daemon;
  const request = {
    project: target.root === undefined ? target.project : (await ensureProject(daemon, target.root)).id,
    author: await gitAuthor(target.root ?? null),
    toolchain: isLocal ? toolchainVariables(process.env) : undefined,
  };

  const terms = await client.dryRun(request);
  if (terms.agent.problem !== null) throw new Error(terms.agent.problem);
  const ceiling = terms.settings.budgetUsd;
  if (settings.budgetUsd !== undefined && settings.budgetUsd > ceiling) {
    throw new Error(
      `budgetUsd may be at most the project's ${exactDollars(ceiling)}; got ${settings.budgetUsd}. The person can raise it with \`shonin project set --budget\`.`,
    );
  }

  const notices = target.root === undefined ? [] : await noticesFor(daemon, target.root);
  const task = await client.createTask({ ...request, prompt, settings });
  return answer(...describeTask({ ...task, notices: [...notices, ...task.notices] }));
}
