import type { Flaw, View } from "./check.ts";

/** What shows though it is hidden, and a page on which nothing shows. */
export function checkPresence({ elements, texts, lineOf, css, isShown, unclipped, hasEdge }: View): Flaw[] {
  const media = "img, canvas, video, iframe, embed, object, input, textarea, select, button, progress, meter";
  const shapes = "path, circle, rect, line, ellipse, polygon, polyline, use, image";
  const readable = texts.filter(({ parent, rects }) => rects.some((rect) => unclipped(parent, rect)));
  const content = [...readable.map(({ parent }) => parent), ...elements.filter(isPicture)];
  const boxes = elements.filter((element) => isInSight(element) && hasEdge(element));

  const flaws = new Map<Element, Flaw>();
  for (const painted of [...content, ...boxes]) {
    const element = lineOf(painted).findLast(isMarkedHidden);
    if (!element) continue;
    const problem = `has the hidden attribute but is shown, with display: ${css(element).display}`;
    const rects = css(element).display === "contents" ? [painted.getBoundingClientRect()] : [];
    flaws.set(element, { kind: "hidden_but_visible", element, problem, rects });
  }
  if (content.length > 0 || boxes.some(isDrawing)) return [...flaws.values()];
  const element = document.body ?? document.documentElement;
  return [...flaws.values(), { kind: "blank_page", element, problem: "shows no text, picture or control" }];

  function isMarkedHidden(element: Element): boolean {
    return (element.getAttribute("hidden")?.toLowerCase() ?? "until-found") !== "until-found";
  }

  function isInSight(element: Element): boolean {
    return isShown(element) && unclipped(element, element.getBoundingClientRect()) !== null;
  }

  function isPicture(element: Element): boolean {
    if (!isInSight(element) && element !== document.body) return false;
    if (element.matches(`${media}, ${shapes}`)) return !element.closest("defs, symbol");
    // A closed shadow root cannot be entered, so a custom element that takes up room is trusted.
    if (element.matches(":defined") && element.localName.includes("-") && !element.shadowRoot) return true;
    const hasGenerated = (part: string): boolean =>
      /^(url|"[^"])/.test(getComputedStyle(element, part).content);
    return css(element).backgroundImage.includes("url(") || ["::before", "::after"].some(hasGenerated);
  }

  /** An empty box that spans half the window is a backdrop, or an app's shell. */
  function isDrawing(element: Element): boolean {
    const { width, height } = element.getBoundingClientRect();
    return width < innerWidth / 2 && height < innerHeight / 2;
  }
}
