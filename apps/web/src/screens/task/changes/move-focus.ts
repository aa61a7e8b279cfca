import type { KeyboardEvent } from "react";

const steps: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

/** Up and Down go from one visible match of `selector` to the next. */
export function moveFocus(event: KeyboardEvent, selector: string): void {
  const step = steps[event.key];
  if (!step || !(event.target instanceof HTMLElement) || !event.target.matches(selector)) return;
  event.preventDefault();
  const all = [...event.currentTarget.querySelectorAll<HTMLElement>(selector)].filter((each) =>
    each.checkVisibility(),
  );
  all[all.indexOf(event.target) + step]?.focus();
}
