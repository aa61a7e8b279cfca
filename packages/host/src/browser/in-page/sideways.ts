import type { Flaw, View } from "./check.ts";

/** The outermost elements that make the page scroll sideways. */
export function checkSideways({ elements, texts, css, lineOf, containersOf, viewportSource }: View): Flaw[] {
  const root = document.documentElement;
  const { scrollWidth, clientWidth } = document.scrollingElement ?? root;
  const { direction, writingMode } = css(document.body ?? root);
  const isLocked = /hidden|clip/.test(css(viewportSource).overflowX);
  if (scrollWidth <= clientWidth + 1 || isLocked || writingMode !== "horizontal-tb") return [];

  const boxes = elements.filter(
    (one) => one !== root && sticksOut(one.getBoundingClientRect()) && isFree(one, one),
  );
  const lines = texts.filter(({ parent, rects }) => rects.some(sticksOut) && isFree(parent, null));
  const culprits = new Set([...boxes, ...lines.map(({ block }) => block)]);
  // A pseudo-element has no box to ask for, and shows only in its owner's scroll width.
  if (culprits.size === 0) culprits.add(elements.findLast(holdsOverflow) ?? root);
  return [...culprits]
    .filter((element) => !lineOf(element).some((one) => one !== element && culprits.has(one)))
    .map((element) => ({
      kind: "overflow",
      element,
      problem: `makes the page scroll sideways: the page is ${scrollWidth} px wide in a window of ${clientWidth}`,
      rects: lines.filter(({ block }) => block === element).flatMap(({ rects }) => rects),
    }));

  function pastEdge(left: number, right: number): boolean {
    return direction === "rtl" ? left + scrollX < -1 : right + scrollX > clientWidth + 1;
  }

  function sticksOut({ left, right, width, height }: DOMRect): boolean {
    return width > 0 && height > 0 && pastEdge(left, right);
  }

  function holdsOverflow(element: Element): boolean {
    const { left, right } = element.getBoundingClientRect();
    return pastEdge(right - element.scrollWidth, left + element.scrollWidth) && isFree(element, null);
  }

  function isFree(element: Element, except: Element | null): boolean {
    if (!element.checkVisibility() || lineOf(element).some((one) => css(one).position === "fixed"))
      return false;
    if (element instanceof SVGElement && element.ownerSVGElement) return false;
    return containersOf(element).every((one) => one === except || css(one).overflowX === "visible");
  }
}
