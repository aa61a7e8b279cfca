import { useState } from "react";
import { recall, remember } from "../../shell/storage.ts";

type Fields = { project: string; prompt: string; base: string; agent: string };

/** `key` changes with the fields, so that sending one draft twice makes one task. */
export type Draft = Fields & { key: string };

export function useDraft(): [Draft, (change: Partial<Fields>) => void] {
  const [draft, setDraft] = useState(savedDraft);
  const edit = (change: Partial<Fields>): void => {
    const edited = { ...draft, ...change, key: newKey() };
    save(edited);
    setDraft(edited);
  };
  return [draft, edit];
}

/** The next task is most often for the same project. */
export function clearDraft(project: string): void {
  save({ project, prompt: "", base: "", agent: "", key: newKey() });
}

function savedDraft(): Draft {
  const saved: Partial<Draft> = JSON.parse(recall("sessionStorage", "draft") ?? "{}");
  return { project: "", prompt: "", base: "", agent: "", key: newKey(), ...saved };
}

function save(draft: Draft): void {
  remember("sessionStorage", "draft", JSON.stringify(draft));
}

/** randomUUID is missing over plain HTTP. */
function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
