import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { stateSchema } from "@shonin/core/api/task";
import { firstLine } from "@shonin/core/text/clean";
import { z } from "zod";
import { connect } from "../daemon/connect.ts";
import { allProjects, projectNames } from "../repository/project.ts";
import { answer, data, readOnly } from "./answer.ts";
import { stateOf } from "./describe.ts";

const tasksQuery = z.strictObject({
  project: z.string().min(1).optional().describe("Only tasks of this project, by name or id."),
  states: z.array(stateSchema).min(1).optional().describe("Only tasks in these states."),
  limit: z.int().min(1).max(100).default(20),
  cursor: z.string().min(1).optional().describe("From an earlier answer, for older tasks."),
});

export function addListTools(server: McpServer): void {
  server.registerTool(
    "list_projects",
    { description: "List the repositories that shonin knows.", annotations: readOnly },
    listProjects,
  );
  server.registerTool(
    "list_tasks",
    {
      description: "List tasks, newest first, each with its state and verdict.",
      inputSchema: tasksQuery,
      annotations: readOnly,
    },
    listTasks,
  );
}

async function listProjects(): Promise<CallToolResult> {
  const projects = await allProjects((await connect()).client);
  if (projects.length === 0) return answer("No projects yet.");
  return answer(
    data("Projects", projects.map(({ id, name, repo }) => JSON.stringify({ id, name, repo })).join("\n")),
  );
}

async function listTasks({ states, ...query }: z.infer<typeof tasksQuery>): Promise<CallToolResult> {
  const { client } = await connect();
  const [{ items, next }, names] = await Promise.all([
    client.listTasks({ ...query, state: states?.join(",") }),
    projectNames(client),
  ]);
  if (items.length === 0) return answer("No task matches.");
  const rows = items.map((task) =>
    JSON.stringify({
      id: task.id,
      state: stateOf(task),
      waitingFor: task.waiting?.for,
      project: names.get(task.project) ?? task.project,
      updatedAt: task.updatedAt,
      title: firstLine(task.prompt, 100),
    }),
  );
  return answer(
    data("Tasks", rows.join("\n")),
    ...(next === null ? [] : [`There are more: pass cursor "${next}".`]),
  );
}
