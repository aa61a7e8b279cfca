import type { Defect } from "../defect.ts";
import type { Sight } from "./sight.ts";
import type { TextRun } from "./texts.ts";
import type { Tree } from "./tree.ts";

/** What a check is given. */
export type View = Tree & Sight & { texts: TextRun[] };

/** What a check gives. `rects` are outlined along with the element. */
export type Flaw = Pick<Defect, "kind" | "problem"> & {
  element: Element;
  resource?: string;
  rects?: DOMRect[];
};
