import { describeAge } from "@shonin/core/text/age";
import { type ReactNode, useSyncExternalStore } from "react";

const tickMs = 15_000;
const fullDate = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const listeners = new Set<() => void>();

setInterval(() => {
  for (const listener of listeners) listener();
}, tickMs);

export function Ago({ at }: { at: string }): ReactNode {
  const text = useSyncExternalStore(subscribe, () => describeAge(Date.now() - Date.parse(at)));
  return (
    <time dateTime={at} title={fullDate.format(new Date(at))}>
      {text}
    </time>
  );
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
