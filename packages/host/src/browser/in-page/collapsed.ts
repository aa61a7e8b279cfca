import type { Flaw, View } from "./check.ts";
import type { TextRun } from "./texts.ts";

/** Text with a character or so to a line, or with no room at all. */
export function checkCollapsed({ texts, css, specified, containersOf, unclipped, lineOf }: View): Flaw[] {
  const segmenter = new Intl.Segmenter();
  const wrapsAnywhere = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/u;
  return texts.flatMap((run): Flaw[] => {
    const problem = judge(run);
    return problem ? [{ kind: "collapsed_text", element: run.block, problem, rects: run.rects }] : [];
  });

  function judge(run: TextRun): string | null {
    const { text, parent, block, rects, em } = run;
    if (parent.closest("svg, math") || css(parent).writingMode !== "horizontal-tb") return null;
    const lines = new Set(rects.map(({ top }) => Math.round(top))).size;
    const { paddingLeft, paddingRight } = css(block);
    const room = block.clientWidth - Number.parseFloat(paddingLeft) - Number.parseFloat(paddingRight);
    if (room > 4 * em && lines < 3) return null;
    const characters = [...segmenter.segment(text.replace(/\s/g, "").slice(0, 2000))].length;
    if (characters < 2 || isFoldedAway(block)) return null;

    const isInSight = rects.some((rect) => unclipped(parent, rect));
    if (!isInSight && room >= 1) return null;
    const words = text.split(/\s+/).length;
    const isStacked = lines > words && characters / lines <= (lines > 2 ? 2.5 : 1);
    if (isStacked && isInSight) {
      const isColumn = wrapsAnywhere.test(text) && room >= 0.9 * em;
      return isColumn ? null : "has so little room for its text that there is a character or so to a line";
    }
    const isCramped = lines > 2 && room < 2 * em && rects.some(({ width }) => width > room + em);
    const isCut = css(block).overflowX !== "visible" && characters > 2 && room < 0.75 * em;
    // A label that is centred on a point has no width on purpose.
    const isAnchored = lines === 1 && (isSetToZero(block) || css(block).position === "absolute");
    const isSqueezed = isCramped || (isCut && css(block).textIndent === "0px") || (room < 1 && !isAnchored);
    return isSqueezed
      ? `is squeezed to ${Math.max(0, Math.round(room))} px wide, with no room for its text`
      : null;
  }

  /** A closed sidebar, or a label in one, as against a box that its neighbours left no room for. */
  function isFoldedAway(block: Element): boolean {
    return containersOf(block).some((box) => {
      if (css(box).overflowX === "visible" || box.clientWidth > 1) return false;
      const isPanel = lineOf(box).some((one) => one.matches("nav, aside, [inert], [aria-hidden=true]"));
      const slides = css(box).transitionDuration !== "0s";
      return box === block ? isSetToZero(box) && (isPanel || slides) : isSetToZero(box) || isPanel || slides;
    });
  }

  function isSetToZero(box: Element): boolean {
    return ["width", "max-width"].some((property) => /^0(px|%)$/.test(specified(box, property)));
  }
}
