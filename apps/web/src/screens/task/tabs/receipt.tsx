import type { Task } from "@shonin/core/api/task";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { client } from "../../../api/client.ts";
import { taskKey } from "../../../api/task.ts";
import { Markdown } from "../../../ui/markdown.tsx";
import { Problem } from "../../../ui/problem.tsx";
import { CopyButton } from "../parts/copy-button.tsx";

export function ReceiptTab({ task: { id, seq } }: { task: Task }): ReactNode {
  // Keyed by `seq`, so that a verdict which a reply has voided is never shown from the cache.
  const { data, error } = useQuery({
    queryKey: [...taskKey(id), "receipt", seq],
    queryFn: () => client.receiptMarkdown(id),
  });
  if (data === undefined)
    return error ? <Problem error={error} /> : <p className="card nothing">Loading the receipt…</p>;
  return (
    <div className="stack">
      <div className="inline">
        <CopyButton label="Copy as Markdown" text={data} />
      </div>
      <div className="card padded">
        <Markdown text={data} />
      </div>
    </div>
  );
}
