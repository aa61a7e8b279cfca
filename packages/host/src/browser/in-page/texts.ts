import type { Sight } from "./sight.ts";
import type { Tree } from "./tree.ts";

export type TextRun = {
  text: string;
  parent: Element;
  /** The nearest ancestor that is a box, in which the lines are laid out. */
  block: Element;
  rects: DOMRect[];
  em: number;
};

/** Every text node that is meant to be read. */
export function readTexts({ elements, parentOf, lineOf, css }: Tree, { isShown }: Sight): TextRun[] {
  const range = document.createRange();
  return elements
    .flatMap((element) => [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])])
    .flatMap((node) => (node instanceof Text && node.data.trim() !== "" ? (measure(node) ?? []) : []));

  function measure(node: Text): TextRun | null {
    const parent = parentOf(node);
    if (!parent || !isShown(parent) || parent.matches("details:not([open])")) return null;
    const { fontSize, whiteSpace, contentVisibility } = css(parent);
    const em = Number.parseFloat(fontSize);
    if (em < 2 || contentVisibility === "hidden") return null;
    // Kept spaces hang past the end of a line, where they show nothing.
    const pieces = node.data.matchAll(whiteSpace === "pre-wrap" ? /\S+/g : /\S(.*\S)?/gs);
    const rects = [...pieces].flatMap(({ index, 0: piece }) => {
      range.setStart(node, index);
      range.setEnd(node, index + piece.length);
      return [...range.getClientRects()].filter(({ width, height }) => width > 0 && height > 0);
    });
    const block = lineOf(parent).find((one) => !/^(inline|contents|ruby.*)$/.test(css(one).display));
    return block && rects.length > 0 ? { text: node.data.trim(), parent, block, rects, em } : null;
  }
}
