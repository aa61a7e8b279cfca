import type { Box, Defect } from "../defect.ts";
import type { Flaw, View } from "./check.ts";

/** Turns flaws, which hold elements, into defects, which can leave the page. One cause gives one defect. */
export function describeFlaws({ lineOf }: View, flaws: Flaw[]): Defect[] {
  const byElement = Map.groupBy(flaws, ({ element }) => element);
  return flaws.filter((flaw) => isFirst(flaw) && !isSymptom(flaw)).map(describe);

  function isFirst(flaw: Flaw): boolean {
    const others = byElement.get(flaw.element) ?? [];
    return others.find(({ kind, resource }) => kind === flaw.kind && resource === flaw.resource) === flaw;
  }

  /** Collapsed text overflows too, and so does text inside what already overflows. */
  function isSymptom({ kind, element, problem }: Flaw): boolean {
    if (kind !== "overflow" || problem.includes("sideways")) return false;
    const isCollapsed = flaws.some((one) => one.kind === "collapsed_text" && element.contains(one.element));
    const outer = lineOf(element)
      .slice(1)
      .flatMap((one) => byElement.get(one) ?? []);
    return isCollapsed || outer.some((one) => one.kind === "overflow" && !one.problem.includes("sideways"));
  }

  function describe({ kind, element, problem, resource, rects = [] }: Flaw): Defect {
    const isWhole = element === document.body || element === document.documentElement;
    // biome-ignore lint/performance/useDomNodeTextContent: that would quote scripts and hidden text
    const text = isWhole ? "" : ((element as HTMLElement).innerText ?? "") || element.getAttribute("alt");
    const isUse = element instanceof SVGUseElement;
    const frame = (isUse ? (element.ownerSVGElement ?? element) : element).getBoundingClientRect();
    return {
      kind,
      element: selectorFor(element),
      name: nameOf(element),
      lineage: lineOf(element).slice(1, 4).map(nameOf).join(" < "),
      content: [...(text ?? "").replace(/\s+/g, " ").trim().slice(0, 400)].slice(0, 120).join(""),
      problem,
      resource: resource ?? null,
      box:
        kind === "blank_page"
          ? { x: 0, y: 0, width: innerWidth, height: innerHeight }
          : around([frame, ...rects]),
    };
  }

  function around(all: DOMRect[]): Box | null {
    const rects = all.filter(({ width, height }) => width + height > 0).slice(0, 5000);
    if (rects.length === 0) return null;
    const x = Math.min(...rects.map(({ left }) => left));
    const y = Math.min(...rects.map(({ top }) => top));
    const width = Math.max(...rects.map(({ right }) => right)) - x;
    const height = Math.max(...rects.map(({ bottom }) => bottom)) - y;
    return { x: x + scrollX, y: y + scrollY, width, height };
  }

  function nameOf(element: Element): string {
    const id = element.getAttribute("id");
    const classes = [...element.classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`);
    return CSS.escape(element.localName) + (id ? `#${CSS.escape(id)}` : classes.join(""));
  }

  /** The shortest that matches nothing else. `>>>` enters a shadow root. */
  function selectorFor(element: Element): string {
    const root = element.getRootNode() as Document | ShadowRoot;
    const steps: string[] = [];
    for (let next: Element | null = element; next; next = next.parentElement) {
      const name = nameOf(next);
      const siblings = [...(next.parentNode?.children ?? [])];
      const hasTwin = siblings.some((other) => other !== next && other.matches(name));
      steps.unshift(hasTwin ? `${name}:nth-child(${siblings.indexOf(next) + 1})` : name);
      const isTelling = /[#.]/.test(steps.join("")) || steps.length > 1 || next === document.body;
      if (isTelling && root.querySelectorAll(steps.join(" > ")).length === 1) break;
    }
    return (root instanceof ShadowRoot ? `${selectorFor(root.host)} >>> ` : "") + steps.join(" > ");
  }
}
