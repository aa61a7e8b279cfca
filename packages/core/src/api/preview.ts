import { z } from "zod";

export const layoutKinds = [
  "hidden_but_visible",
  "collapsed_text",
  "missing_image",
  "overflow",
  "blank_page",
  "page_error",
] as const;

const place = {
  path: z.string().describe("The page's path, with its query."),
  viewport: z.string().describe("Width and height, as in `390x844`."),
};

const layoutFindingSchema = z
  .object({
    kind: z.enum(layoutKinds),
    message: z.string().describe("A sentence that names the element."),
    element: z.string().describe("A CSS selector."),
    ...place,
  })
  .meta({ id: "LayoutFinding" });

/** What `shonin shot --json` prints. Its pictures are files. */
export const shotReportSchema = z.object({
  shots: z.array(
    z.object({
      ...place,
      file: z.string(),
      before: z.string().nullable(),
      difference: z.string().nullable(),
      changedPixels: z.int().nullable(),
    }),
  ),
  findings: z.array(layoutFindingSchema),
});

const artifact = z.string().describe("The id of a PNG, for `/v1/tasks/:id/artifacts/:artifact`.");

const shotSchema = z
  .object({
    ...place,
    before: artifact.nullable(),
    after: artifact,
    difference: artifact.nullable(),
    changedPixels: z.int().nullable(),
  })
  .meta({ id: "Shot" });

export const previewSchema = z
  .object({
    commit: z.string(),
    problem: z.string().nullable().describe("Why nothing was looked at. There are then no shots."),
    baseProblem: z.string().nullable().describe("Why the base was not looked at. Every finding then counts."),
    shots: z.array(shotSchema),
    findings: z.array(layoutFindingSchema).describe("Those that the base does not have."),
  })
  .meta({ id: "Preview" });

export type LayoutFinding = z.infer<typeof layoutFindingSchema>;
export type ShotReport = z.infer<typeof shotReportSchema>;
export type Shot = z.infer<typeof shotSchema>;
export type Preview = z.infer<typeof previewSchema>;
