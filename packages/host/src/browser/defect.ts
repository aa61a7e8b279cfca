import { layoutKinds } from "@shonin/core/api/preview";
import { z } from "zod";

const boxSchema = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });

/** One instance of a defect. A finding is a group of them. */
export const defectSchema = z.object({
  kind: z.enum(layoutKinds),
  element: z.string().describe("A selector for this element alone."),
  name: z.string().describe("Its tag, id and classes."),
  lineage: z.string().describe("The names of its ancestors, without their positions."),
  content: z.string().describe("How its text begins."),
  problem: z.string().describe("The rest of a sentence that begins with the element."),
  resource: z.string().nullable().describe("The URL that did not load."),
  box: boxSchema.nullable().describe("From the page's top left corner."),
});

export type Box = z.infer<typeof boxSchema>;
export type Defect = z.infer<typeof defectSchema>;

export function pageError(problem: string, resource: string | null = null): Defect {
  const page = { element: "html", name: "html", lineage: "", content: "", box: null };
  return { kind: "page_error", ...page, problem, resource };
}
