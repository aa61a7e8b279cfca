import { useState } from "react";

const drafts = new Map<string, string>();

/** Text that outlives its form, which goes whenever someone else moves the task on. */
export function useDraft(key: string): [string, (text: string) => void] {
  const [text, setText] = useState(drafts.get(key) ?? "");
  function save(next: string): void {
    drafts.set(key, next);
    setText(next);
  }
  return [text, save];
}
