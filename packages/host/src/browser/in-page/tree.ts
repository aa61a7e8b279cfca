export type Tree = ReturnType<typeof readTree>;

/** The page as it is rendered: open shadow roots are entered, and slotted nodes sit under their slots. */
export function readTree(): {
  elements: Element[];
  parentOf(node: Node): Element | null;
  /** The element itself, then each ancestor. */
  lineOf(element: Element): Element[];
  css(element: Element): CSSStyleDeclaration;
  /** A length as the author gave it, such as `auto`. */
  specified(element: Element, property: string): string;
} {
  const elements: Element[] = [];
  const styles = new Map<Element, CSSStyleDeclaration>();
  enter(document);
  return { elements, parentOf, lineOf, css, specified };

  function enter(root: Document | ShadowRoot): void {
    for (const element of root.querySelectorAll("*")) {
      elements.push(element);
      if (element.shadowRoot) enter(element.shadowRoot);
    }
  }

  function parentOf(node: Node): Element | null {
    const parent = (node as Element).assignedSlot ?? node.parentNode;
    if (parent instanceof ShadowRoot) return parent.host;
    return parent instanceof Element ? parent : null;
  }

  function lineOf(element: Element): Element[] {
    const line: Element[] = [];
    for (let next: Element | null = element; next; next = parentOf(next)) line.push(next);
    return line;
  }

  function css(element: Element): CSSStyleDeclaration {
    const style = styles.get(element) ?? getComputedStyle(element);
    styles.set(element, style);
    return style;
  }

  function specified(element: Element, property: string): string {
    return String(element.computedStyleMap().get(property));
  }
}
