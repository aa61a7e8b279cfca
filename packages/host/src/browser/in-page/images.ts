import type { Flaw, View } from "./check.ts";

/** Pictures that were asked for and did not come. One that is still on its way is not judged. */
export async function checkImages({ elements, isShown, css }: View): Promise<Flaw[]> {
  const patience = new Promise<false>((resolve) => setTimeout(resolve, 2000, false));
  const trials = new Map<string, Promise<boolean>>();
  const flaws = await Promise.all(elements.filter(isShown).map(judge));
  return flaws.flat();

  async function judge(element: Element): Promise<Flaw[]> {
    const flaw = (what: string, resource: string): Flaw => {
      return { kind: "missing_image", element, problem: `has ${what}`, resource };
    };
    if (element instanceof SVGUseElement) {
      const href = element.href.baseVal;
      if (!isDangling(element, href)) return [];
      return [
        flaw("no target", href.startsWith("#") ? href : (URL.parse(href, document.baseURI)?.href ?? href)),
      ];
    }
    const flaws: Flaw[] = [];
    for (const [what, url] of sourcesOf(element)) {
      if (await isBroken(element, url)) flaws.push(flaw(`${what} that did not load`, url));
    }
    if (element instanceof HTMLImageElement && isEmptied(element)) {
      flaws.push({ kind: "missing_image", element, problem: "has an empty src" });
    }
    return flaws;
  }

  function sourcesOf(element: Element): [what: string, url: string][] {
    const sources: [string, string][] = [];
    if (element instanceof HTMLImageElement && element.complete && element.naturalWidth === 0) {
      sources.push(["an image", element.currentSrc]);
    }
    if (element instanceof HTMLInputElement && element.type === "image")
      sources.push(["an image", element.src]);
    if (element instanceof HTMLVideoElement) sources.push(["a poster", element.poster]);
    if (element instanceof SVGImageElement && element.href.baseVal) {
      sources.push(["an image", URL.parse(element.href.baseVal, document.baseURI)?.href ?? ""]);
    }
    const parts = ["::before", "::after"].map((part) => getComputedStyle(element, part));
    const generated = parts.filter(({ content, display }) => content !== "none" && display !== "none");
    for (const style of [css(element), ...generated]) {
      const marker = style.display === "list-item" ? style.listStyleImage : "";
      const values = {
        "a background": style.backgroundImage,
        "a mask": style.maskImage,
        "an image": style.content + marker,
      };
      for (const [what, value] of Object.entries(values)) {
        for (const [, url = ""] of value.matchAll(/url\("((?:[^"\\]|\\.)*)"\)/g)) {
          sources.push([what, url.replace(/\\([0-9a-f]{1,6} ?|.)/g, unescapeCss)]);
        }
      }
    }
    return sources.filter(([, url]) => url !== "");
  }

  function unescapeCss(_: string, escaped: string): string {
    return /^[0-9a-f]/.test(escaped) ? String.fromCodePoint(Number.parseInt(escaped, 16)) : escaped;
  }

  /** An image that waits for a script to fill it in says so in a data attribute. */
  function isEmptied(image: HTMLImageElement): boolean {
    const isWaiting = Object.keys(image.dataset).some((key) => /src|lazy|original/i.test(key));
    return image.getAttribute("src") === "" && !image.currentSrc && !isWaiting && image.width > 0;
  }

  function isDangling(use: SVGUseElement, href: string): boolean {
    if (href.startsWith("#")) return !hasTarget(use, href);
    const { width, height } = use.getBBox();
    return width === 0 && height === 0 && !use.closest("defs, symbol");
  }

  function hasTarget(element: Element, fragment: string): boolean {
    const root = element.getRootNode() as Document | ShadowRoot;
    const id = fragment.slice(1);
    return (root.getElementById(id) ?? root.querySelector(`[id="${CSS.escape(unescape(id))}"]`)) !== null;
  }

  /** No API says whether a style's image loaded, so it is asked for again, under the same CSP. */
  async function isBroken(element: Element, url: string): Promise<boolean> {
    if (url.startsWith("#")) return !hasTarget(element, url);
    const trial =
      trials.get(url) ??
      new Promise<boolean>((resolve) => {
        Object.assign(new Image(), { onload: () => resolve(false), onerror: () => resolve(true), src: url });
      });
    trials.set(url, trial);
    return Promise.race([trial, patience]);
  }
}
