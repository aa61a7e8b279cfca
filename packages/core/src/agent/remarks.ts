import { z } from "zod";
import { cutMiddle } from "../text/cut.ts";
import { parseJson } from "../text/json.ts";

export type ReviewRemark = { path: string; line: number; text: string };

export const maxRemarks = 20;

const remarks = z.array(
  z.object({ path: z.string().max(4096), line: z.coerce.number().int().min(1), text: z.string() }),
);

/** From a reviewer's final message. Null if it holds no list, which is not the same as an empty one. */
export function parseRemarks(answer: string): ReviewRemark[] | null {
  const [start, end] = [answer.indexOf("<remarks>"), answer.lastIndexOf("</remarks>")];
  if (start === -1 || end < start) return null;
  const inside = answer.slice(start, end);
  const list = remarks.safeParse(
    parseJson(inside.slice(inside.indexOf("["), inside.lastIndexOf("]") + 1)),
  ).data;
  return (
    list?.slice(0, maxRemarks).map((remark) => ({ ...remark, text: cutMiddle(remark.text, 4096) })) ?? null
  );
}
