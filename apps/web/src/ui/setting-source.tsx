import type { DryRun } from "@shonin/core/api/responses";
import type { ReactNode } from "react";

const sourceNames = {
  task: "set for this task",
  project: "set on the project",
  file: "from shonin.toml",
  detected: "detected",
};

export function SettingSource({ source }: { source: DryRun["sources"][string] | undefined }): ReactNode {
  return <small className="muted">{source ? sourceNames[source] : "default"}</small>;
}
