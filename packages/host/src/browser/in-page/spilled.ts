import type { Flaw, View } from "./check.ts";
import type { TextRun } from "./texts.ts";

/** Text that spills out of its box, or is cut off by it. */
export function checkSpilled({ texts, css, containersOf, hasEdge, unclipped }: View): Flaw[] {
  return texts.flatMap((run) => follow(run) ?? []);

  /** Goes outwards from the text, until a box fails it or takes charge of what overflows. */
  function follow(run: TextRun): Flaw | null {
    const { parent, block, rects } = run;
    const { writingMode, textIndent } = css(block);
    if (parent.closest("svg, math, rt, marquee") || writingMode !== "horizontal-tb") return null;
    if (/^-\d{3}|^100%/.test(textIndent) || block.clientWidth === 0) return null;
    const containers = containersOf(parent).filter((box) => box !== document.body);
    if (block !== parent && css(parent).position !== "static") return null;

    let isFreeAcross = true;
    let isFreeDown = true;
    for (const [depth, box] of containers.entries()) {
      const style = css(box);
      if (style.webkitLineClamp !== "none" || style.maskImage !== "none") return null;
      if (/auto|scroll/.test(style.overflowX) || style.textOverflow !== "clip")
        isFreeAcross &&= style.overflowX === "visible";
      if (/auto|scroll/.test(style.overflowY)) isFreeDown = false;
      const across = isFreeAcross && crossesSide(run, box) && !holdsTrack(containers.slice(0, depth));
      const down = isFreeDown && crossesBottom(run, box);
      const isCut = (across ? style.overflowX : style.overflowY) !== "visible";
      const isOwn = box === block && (across || box.clientHeight > 0);
      if ((across || down) && (isCut || isOwn || hasEdge(box))) {
        if (isCut ? isMeantToCut(box, containers.slice(0, depth), across) : !isInSight(run)) return null;
        const problem = isCut ? "cuts off its text" : "has text that spills out of it";
        return { kind: "overflow", element: box, problem, rects: isCut ? [] : rects };
      }
      if (isPlacedByHand(box)) return null;
    }
    return null;
  }

  function isInSight({ parent, rects }: TextRun): boolean {
    return rects.some((rect) => unclipped(parent, rect));
  }

  function crossesSide({ rects, em, text }: TextRun, box: Element): boolean {
    const { left, right, width } = box.getBoundingClientRect();
    const slack = Math.max(2, em * (text.length <= 2 ? 0.5 : 0.25));
    const isLtr = css(box).direction === "ltr";
    return width > 1 && rects.some((rect) => (isLtr ? rect.right - right : left - rect.left) > slack);
  }

  /** A line's box is taller than its letters, so a third of it may stick out unseen. */
  function crossesBottom({ rects }: TextRun, box: Element): boolean {
    const { bottom, height } = box.getBoundingClientRect();
    const isShell = height >= innerHeight - 1 && css(box).overflowY === "visible";
    return height > 1 && !isShell && rects.some((rect) => rect.bottom - bottom > rect.height * 0.4);
  }

  function isPlacedByHand(box: Element): boolean {
    const { position, transform, translate, rotate, animationName, float, inset, marginBottom } = css(box);
    const isShifted = position === "relative" && inset !== "0px";
    const isMoved = [transform, translate, rotate, animationName].some((value) => value !== "none");
    const isPulled = marginBottom.startsWith("-") || (float !== "none" && !hasEdge(box));
    return /absolute|fixed/.test(position) || isShifted || isMoved || isPulled;
  }

  /** Whether one of these is a slide: it has a like neighbour beside it, and a fair size. */
  function holdsTrack(inner: Element[]): boolean {
    return inner.some((box) => {
      const { top, height } = box.getBoundingClientRect();
      if (css(box).display.startsWith("table") || height === 0) return false;
      return twinsOf(box).some((twin) => Math.abs(twin.getBoundingClientRect().top - top) < height / 2);
    });
  }

  function twinsOf(box: Element): Element[] {
    return [box.previousElementSibling, box.nextElementSibling].filter(
      (other): other is Element =>
        other?.localName === box.localName && Math.abs(other.clientWidth - box.clientWidth) < 2,
    );
  }

  /** A teaser that fades out or has a control to open it, or a carousel that moves upwards. */
  function isMeantToCut(box: Element, inner: Element[], isAcross: boolean): boolean {
    if (box.scrollLeft !== 0 || box.scrollTop !== 0 || box.closest("[aria-roledescription=carousel]"))
      return true;
    if (isAcross) return false;
    const fades = ["::before", "::after"].some((part) =>
      getComputedStyle(box, part).backgroundImage.includes("gradient"),
    );
    const next = box.nextElementSibling;
    const isControl = next?.matches("button, label, a") && /more|expand|show/i.test(next.textContent ?? "");
    const isSlide = inner.some((one) => one.clientHeight === box.clientHeight && twinsOf(one).length > 0);
    return fades || isSlide || Boolean(isControl || next?.matches("[aria-expanded=false]"));
  }
}
