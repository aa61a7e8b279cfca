import type { AgentIdentity } from "../../agents/agent.ts";
import type { Runtime } from "../../runtime.ts";
import { listWorkers } from "../../store/workers.ts";

/** For a server that runs no step itself: the agent as a worker sees it. A task can wait for one to come. */
export async function agentOfWorkers({ db, timing }: Runtime): Promise<AgentIdentity> {
  const working = (await listWorkers(db, timing.workerDeadMs)).filter(({ state }) => state === "working");
  const agents = working.flatMap(({ facts }) => facts.agent ?? []);
  const unknown = {
    name: "claude",
    version: null,
    login: "a worker's login",
    billing: "unknown",
    problem: null,
  } as const;
  return agents.find(({ problem }) => problem === null) ?? agents[0] ?? unknown;
}
