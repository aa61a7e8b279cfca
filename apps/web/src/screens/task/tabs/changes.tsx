import type { Snapshot } from "@shonin/core/api/responses";
import type { Task } from "@shonin/core/api/task";
import { inert } from "@shonin/core/text/clean";
import { plural } from "@shonin/core/text/plural";
import { describeVerification } from "@shonin/core/verification/wording";
import { skipToken, useQuery } from "@tanstack/react-query";
import { parsePatch, type StructuredPatch } from "diff";
import { type ReactNode, useState } from "react";
import { client } from "../../../api/client.ts";
import { Problem } from "../../../ui/problem.tsx";
import { Hunks } from "../parts/patch.tsx";

type File = Snapshot["files"][number] & { patches: StructuredPatch[]; startsOpen: boolean };

const mostLinesInFile = 400;
const mostLinesOpen = 3000;

export function ChangesTab({ task: { id, commit, state } }: { task: Task }): ReactNode {
  // A commit never changes, so its key is outside those that the live feed invalidates.
  const { data: files, error } = useQuery({
    queryKey: ["changes", id, commit],
    queryFn: commit ? () => readChanges(id, commit) : skipToken,
    staleTime: Infinity,
  });
  if (!commit) return <p className="card nothing">There is no snapshot of the agent's work yet.</p>;
  if (!files) return error ? <Problem error={error} /> : <p className="card nothing">Loading the changes…</p>;
  return (
    <div className="stack" key={commit}>
      <p className="muted">
        {plural(files.length, "file")} changed in <code>{commit.slice(0, 7)}</code>.{" "}
        {state !== "done" && describeVerification(null).sentence}
      </p>
      {files.map((file) => (
        <FileChanges key={file.path} file={file} />
      ))}
    </div>
  );
}

function FileChanges({ file }: { file: File }): ReactNode {
  const { path, from, status, added, removed, patches } = file;
  const [isOpen, setOpen] = useState(file.startsOpen);
  const [hunks] = useState(() => patches.flatMap((patch) => patch.hunks));
  const mode = patches.find(({ oldMode, newMode }) => oldMode && newMode && oldMode !== newMode);
  return (
    <details className="card task-file" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>{inert(from ? `${from} → ${path}` : path)}</code>
        {status !== "modified" && <span className="muted">{status}</span>}
        {mode && (
          <span className="muted">
            mode {mode.oldMode} → {mode.newMode}
          </span>
        )}
        <span className="muted">{added === null ? "binary" : `+${added} −${removed}`}</span>
      </summary>
      {isOpen && (hunks.length > 0 ? <Hunks hunks={hunks} /> : <p className="muted">{whyNoLines(file)}</p>)}
    </details>
  );
}

function whyNoLines({ added, removed }: File): string {
  if (added === null) return "A binary file has no lines to show.";
  return added || removed
    ? "This file's patch could not be read. `shonin diff` prints it."
    : "No lines changed.";
}

async function readChanges(id: string, commit: string): Promise<File[]> {
  const [{ files }, patch] = await Promise.all([
    client.snapshot(id, commit),
    client.diff(id, commit).then((response) => response.text()),
  ]);
  const byPath = new Map<string, StructuredPatch[]>();
  for (const each of parsePatch(patch)) {
    const name = each.newFileName === "/dev/null" ? each.oldFileName : each.newFileName;
    const path = name?.replace(/^[ab]\//, "") ?? "";
    byPath.set(path, [...(byPath.get(path) ?? []), each]);
  }
  let linesOpen = 0;
  return files.map((file) => {
    const lines = (file.added ?? 0) + (file.removed ?? 0);
    const startsOpen = lines > 0 && lines <= mostLinesInFile && linesOpen < mostLinesOpen;
    if (startsOpen) linesOpen += lines;
    return { ...file, startsOpen, patches: byPath.get(file.path) ?? [] };
  });
}
