import { type RefObject, useEffect } from "react";

const places = "[tabindex]:not(button, a)";

/** A decision removes its own button. Focus then goes to the nearest part around it that has a `tabindex`. */
export function useKeptFocus(root: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    if (!root.current) return;
    let trail: HTMLElement[] = [];
    const mounted = new AbortController();
    document.addEventListener(
      "focusin",
      (event) => {
        trail = event.composedPath().filter((each) => each instanceof HTMLElement);
      },
      { signal: mounted.signal },
    );
    addEventListener("keydown", leaveField, { signal: mounted.signal });
    const observer = new MutationObserver(() => {
      const [last] = trail;
      if (
        !last ||
        last.checkVisibility() ||
        ![document.body, last].some((each) => each === document.activeElement)
      )
        return;
      trail.find((each) => each.matches(places) && each.checkVisibility())?.focus({ preventScroll: true });
    });
    observer.observe(root.current, { childList: true, subtree: true });
    return () => {
      mounted.abort();
      observer.disconnect();
    };
  }, [root]);
}

/** Single keys rest in a field, so Escape steps out of it first. */
function leaveField({ key, target, isComposing, defaultPrevented }: KeyboardEvent): void {
  if (key !== "Escape" || isComposing || defaultPrevented || !(target instanceof Element)) return;
  if (target.matches("input, textarea, select"))
    target.parentElement?.closest<HTMLElement>(places)?.focus({ preventScroll: true });
}
