import type { Tree } from "./tree.ts";

export type Sight = {
  /** Displayed, and not put away on purpose, as a drawer or a screen reader's text is. */
  isShown(element: Element): boolean;
  /** What is left of `rect`, which is inside `element`, once ancestors have clipped it. */
  unclipped(element: Element, rect: DOMRect): DOMRect | null;
  /** The element and those ancestors whose overflow applies to it. */
  containersOf(element: Element): Element[];
  /** Whether a background or a border shows where the box ends. */
  hasEdge(element: Element): boolean;
  /** The body lends its overflow to the viewport, unless the root has one of its own. */
  viewportSource: Element;
};

export function readSight({ lineOf, parentOf, css }: Tree): Sight {
  const root = document.documentElement;
  const viewportSource = css(root).overflow === "visible" ? (document.body ?? root) : root;
  const stowed = new Map<Element, boolean>();
  return { isShown, unclipped, containersOf, hasEdge, viewportSource };

  function isShown(element: Element): boolean {
    const boxed = lineOf(element).find((one) => css(one).display !== "contents") ?? element;
    const isDisplayed = boxed.checkVisibility({ opacityProperty: true });
    return isDisplayed && css(element).visibility === "visible" && !isStowed(boxed);
  }

  function isStowed(element: Element | null): boolean {
    if (!element || element === root || element === document.body) return false;
    const answer = stowed.get(element) ?? (isStowed(parentOf(element)) || stowsItself(element));
    stowed.set(element, answer);
    return answer;
  }

  function stowsItself(element: Element): boolean {
    const { display, position, clip, clipPath, overflowX, transform, scale } = css(element);
    if (display === "contents") return false;
    const { width, height, left, right, top, bottom } = element.getBoundingClientRect();
    if (/^rect\(([01]px,? ?){4}\)$/.test(clip) || /^(inset\((50|100)%|circle\(0)/.test(clipPath)) return true;
    if (overflowX !== "visible" && (height <= 1 || (width <= 2 && height <= 2))) return true;
    const isMoved = transform !== "none" || scale !== "none";
    if (width === 0 || height === 0) return /^matrix\((0,|[^,]+, 0, 0, 0,)/.test(transform) || scale === "0";
    if (position === "fixed" && (left >= innerWidth || top >= innerHeight)) return true;
    const isBeforePage = right + scrollX <= 0 || bottom + scrollY <= 0;
    return isBeforePage && (isMoved || position !== "static" || css(root).direction === "ltr");
  }

  function containersOf(element: Element): Element[] {
    let position = "static";
    return lineOf(element).filter((one) => {
      const style = css(one);
      const holdsFixed = style.transform !== "none" || /paint|layout|strict|content/.test(style.contain);
      if (position === "fixed" && !holdsFixed) return false;
      if (position === "absolute" && !holdsFixed && style.position === "static") return false;
      position = style.position;
      return one !== root && one !== viewportSource && !/^(inline|contents)$/.test(style.display);
    });
  }

  function unclipped(element: Element, rect: DOMRect): DOMRect | null {
    let { left, right, top, bottom } = rect;
    for (const container of containersOf(element)) {
      const { overflowX, overflowY } = css(container);
      if (overflowX === "visible" && overflowY === "visible") continue;
      const box = container.getBoundingClientRect();
      // What is scrolled out of sight is within reach, so only the scroller's own place matters further up.
      if (/auto|scroll/.test(overflowX)) [left, right] = [box.left, box.right];
      else if (overflowX !== "visible")
        [left, right] = [Math.max(left, box.left), Math.min(right, box.right)];
      if (/auto|scroll/.test(overflowY)) [top, bottom] = [box.top, box.bottom];
      else if (overflowY !== "visible")
        [top, bottom] = [Math.max(top, box.top), Math.min(bottom, box.bottom)];
      if (right <= left || bottom <= top) return null;
    }
    return right > left && bottom > top ? new DOMRect(left, top, right - left, bottom - top) : null;
  }

  function hasEdge(element: Element): boolean {
    const { backgroundColor, backgroundImage, borderWidth, boxShadow } = css(element);
    const isFilled = backgroundColor !== "rgba(0, 0, 0, 0)" || backgroundImage !== "none";
    return isFilled || borderWidth !== "0px" || boxShadow !== "none";
  }
}
