import { warnOfWorkers } from "@shonin/core/run/workers";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { client } from "../../api/client.ts";
import { useTitle } from "../../shell/title.ts";
import { Problem } from "../../ui/problem.tsx";
import { WorkerRow } from "./worker-row.tsx";

// A heartbeat is no event, so the live feed says nothing of one that has stopped.
const refreshMs = 5000;

export default function WorkersScreen(): ReactNode {
  useTitle("Workers");
  const { data: workers, error } = useQuery({
    queryKey: ["workers"],
    queryFn: async () => (await client.listWorkers()).items,
    refetchInterval: refreshMs,
  });
  const warning = workers && warnOfWorkers(workers);
  return (
    <div className="stack">
      <h1>Workers</h1>
      <Problem error={error} />
      {warning && (
        <p className="callout" role="status">
          {warning} Start one with <code>shonin worker</code>.
        </p>
      )}
      {workers && workers.length > 0 && (
        <ul className="card rows">
          {workers.map((worker) => (
            <WorkerRow key={worker.id} worker={worker} />
          ))}
        </ul>
      )}
    </div>
  );
}
