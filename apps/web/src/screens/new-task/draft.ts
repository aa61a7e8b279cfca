import type { Task } from "@shonin/core/api/task";
import { useSaved } from "../../shell/drafts.ts";

type Fields = { project: string; kind: Task["kind"]; prompt: string; base: string; agent: string };

/** `key` changes with the fields, so that sending one draft twice makes one task. */
export type Draft = Fields & { key: string };

export const blank: Omit<Fields, "project"> = { kind: "change", prompt: "", base: "", agent: "" };

export function useDraft(): [Draft, (change: Partial<Fields>) => void] {
  const [draft, save] = useSaved<Draft>("new", { ...blank, project: "", key: "" });
  return [draft, (change) => save((current) => ({ ...current, ...change, key: newKey() }))];
}

/** randomUUID is missing over plain HTTP. */
function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
